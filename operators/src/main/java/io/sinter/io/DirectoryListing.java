package io.sinter.io;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configurable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Lists every file below a directory. */
@Internal
public final class DirectoryListing {
  private static final Pattern CONTAINER = Pattern.compile("[^:/]+://[^/]+");

  private record Listed(String location, long size, long millis) implements Serializable {}

  private DirectoryListing() {}

  /** A {@link PackedList}, so read it in order. */
  public static List<FileInfo> of(FileIO io, String directory) {
    List<Listed> packed = new PackedList<>();
    Consumer<FileInfo> files =
        file -> packed.add(new Listed(file.location(), file.size(), file.createdAtMillis()));
    List<FileInfo> listing =
        PackedList.transform(packed, file -> new FileInfo(file.location, file.size, file.millis));
    try {
      if (isOnDisk(io, directory)) {
        NormalizedLocation normalized = NormalizedLocation.of(directory);
        walk(normalized.scheme().isEmpty() ? "" : "file:", Path.of(normalized.path()), files);
        return listing;
      } else if (io instanceof SupportsPrefixOperations store) {
        // Without the slash, an object store would list t2 along with t.
        store
            .listPrefix(StringUtils.stripEnd(directory, "/") + "/")
            .forEach(file -> files.accept(qualified(file, directory)));
        return listing;
      }
    } catch (IOException | RuntimeException e) {
      if (ExceptionUtils.indexOfType(e, FileNotFoundException.class) >= 0
          && !io.newInputFile(directory).exists()) {
        return List.of();
      }
      throw new SinterException(
          Code.UNREADABLE_FILE, "Cannot list " + directory + ": " + Problem.cause(e), e);
    }
    throw new SinterException(
        Code.UNSUPPORTED_TABLE,
        "Cannot list %s: %s cannot list files".formatted(directory, io.getClass().getSimpleName()));
  }

  /** Iceberg's FileIO for Azure names files from the root of their container. */
  private static FileInfo qualified(FileInfo file, String directory) {
    Matcher container = CONTAINER.matcher(directory);
    if (!container.lookingAt() || !NormalizedLocation.of(file.location()).scheme().isEmpty()) {
      return file;
    }
    String location = container.group() + "/" + StringUtils.stripStart(file.location(), "/");
    if (!NormalizedLocation.of(location + "/any").isInside(NormalizedLocation.of(directory))) {
      throw new IllegalStateException(
          "The store lists " + file.location() + ", which is not in it");
    }
    return new FileInfo(location, file.size(), file.createdAtMillis());
  }

  public static boolean isOnDisk(FileIO io, String directory) {
    NormalizedLocation normalized = NormalizedLocation.of(directory);
    boolean elsewhere =
        normalized.scheme().isEmpty()
            && io instanceof Configurable hadoop
            && hadoop.getConf() != null
            && !hadoop.getConf().get("fs.defaultFS", "file:").startsWith("file:");
    return normalized.isLocal() && !elsewhere && Files.isDirectory(Path.of(normalized.path()));
  }

  /** Hadoop's local listing follows links out of the directory, and starts a process per file. */
  private static void walk(String prefix, Path directory, Consumer<FileInfo> files)
      throws IOException {
    Path real = directory.toRealPath();
    Files.walkFileTree(
        real,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes about) {
            if (about.isRegularFile()) {
              String location = prefix + directory.resolve(real.relativize(file));
              files.accept(
                  new FileInfo(location, about.size(), about.lastModifiedTime().toMillis()));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
  }
}
