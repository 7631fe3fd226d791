package io.sinter.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;

/**
 * The directory of one key cache. A lock marks it as in use, so that the next cache can remove one
 * that a killed process left behind.
 */
final class CacheDirectory {
  private static final String PREFIX = "sinter-key-cache-";
  private static final String LOCK = "lock";

  private final Path path;
  private final FileChannel lock;

  private CacheDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  static CacheDirectory createIn(Path parent) throws IOException {
    try (DirectoryStream<Path> others = Files.newDirectoryStream(parent, PREFIX + "*")) {
      for (Path other : others) {
        if (Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS) && isAbandoned(other)) {
          FileUtils.deleteQuietly(other.toFile());
        }
      }
    }
    Path path = Files.createTempDirectory(parent, PREFIX);
    CacheDirectory directory =
        new CacheDirectory(path, FileChannel.open(path.resolve(LOCK), CREATE, WRITE));
    try {
      directory.lock.lock();
    } catch (IOException | OverlappingFileLockException e) {
      directory.delete();
      throw new IOException("Cannot lock " + path, e);
    }
    return directory;
  }

  /** A wrong yes costs another cache its entries, and so only time. */
  private static boolean isAbandoned(Path directory) {
    try (FileChannel channel = FileChannel.open(directory.resolve(LOCK), WRITE)) {
      return channel.tryLock() != null;
    } catch (IOException | OverlappingFileLockException inUseOrForeign) {
      return false;
    }
  }

  Path path() {
    return path;
  }

  void delete() {
    IOUtils.closeQuietly(lock);
    FileUtils.deleteQuietly(path.toFile());
  }
}
