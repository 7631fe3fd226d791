package io.sinter.delta.log;

import io.sinter.Internal;
import io.sinter.io.NormalizedLocation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.DelegateFileIO;

/** A local disk, where a commit is a hard link to a finished file. */
@Internal
public record LocalLogStore(DelegateFileIO io) implements LogStore {
  private static Path path(String location) {
    return Path.of(NormalizedLocation.of(location).path());
  }

  @Override
  public List<Listed> list(String directory, String from) {
    List<Listed> files = new ArrayList<>();
    for (String name : names(directory)) {
      if (name.compareTo(from) >= 0) {
        attributes(directory + "/" + name)
            .filter(BasicFileAttributes::isRegularFile)
            .ifPresent(
                about ->
                    files.add(new Listed(name, about.size(), about.lastModifiedTime().toMillis())));
      }
    }
    return files;
  }

  @Override
  public List<String> directories(String directory) {
    return names(directory).stream()
        .filter(name -> Files.isDirectory(path(directory).resolve(name)))
        .toList();
  }

  @Override
  public boolean hasDirectory(String directory) {
    return Files.isDirectory(path(directory));
  }

  private static List<String> names(String directory) {
    if (!Files.isDirectory(path(directory))) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(path(directory))) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Optional<Stored> read(String location) {
    try {
      BasicFileAttributes about = Files.readAttributes(path(location), BasicFileAttributes.class);
      return Optional.of(
          new Stored(
              Files.readAllBytes(path(location)),
              about.lastModifiedTime().toMillis(),
              tagOf(about)));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Optional<String> tag(String location) {
    return attributes(location).map(LocalLogStore::tagOf);
  }

  private static String tagOf(BasicFileAttributes about) {
    return about.size() + " " + about.lastModifiedTime() + " " + about.fileKey();
  }

  private static Optional<BasicFileAttributes> attributes(String location) {
    try {
      return Optional.of(Files.readAttributes(path(location), BasicFileAttributes.class));
    } catch (NoSuchFileException missing) {
      return Optional.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean putIfAbsent(String location, byte[] bytes) {
    Path draft = draft(location, bytes);
    try {
      Files.createLink(path(location), draft);
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    } catch (IOException e) {
      throw new CommitStateUnknownException(e);
    } finally {
      FileUtils.deleteQuietly(draft.toFile());
    }
  }

  @Override
  public void overwrite(String location, byte[] bytes) {
    Path target = path(location);
    try {
      Path draft = draft(location, bytes);
      // Hadoop would hold the new file against the checksum of the old.
      Files.deleteIfExists(target.resolveSibling("." + target.getFileName() + ".crc"));
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path draft(String location, byte[] bytes) {
    Path draft = path(location).resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      Files.createDirectories(draft.getParent());
      Files.write(draft, bytes, StandardOpenOption.CREATE_NEW, StandardOpenOption.DSYNC);
      return draft;
    } catch (IOException e) {
      FileUtils.deleteQuietly(draft.toFile());
      throw new CommitRefusal(e);
    }
  }

  @Override
  public Optional<String> checkAtomicCommits(String table) {
    return Optional.of(
        table
            + " is a Delta table on a local disk, where Spark's commits are not atomic between"
            + " processes. Those of Sinter and delta-rs are.");
  }
}
