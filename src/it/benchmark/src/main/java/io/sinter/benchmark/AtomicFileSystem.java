package io.sinter.benchmark;

import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local disk with HDFS's rename, which fails if its target exists. A path-based table commits
 * by renaming, so without this two processes could overwrite each other's commit. It keeps no
 * checksum files, because a file and its checksum cannot be renamed in one step.
 */
public class AtomicFileSystem extends LocalFileSystem {
  /** The cache is off because it would hand out a stock file system that was opened earlier. */
  static final Map<String, String> SETTINGS =
      Map.of(
          "fs.file.impl", AtomicFileSystem.class.getName(), "fs.file.impl.disable.cache", "true");

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return getRaw().open(path, bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    File file = pathToFile(path);
    Files.createDirectories(file.toPath().getParent());
    // Not through the raw file system, which starts a chmod process for each file.
    return new FSDataOutputStream(
        new BufferedOutputStream(
            overwrite
                ? Files.newOutputStream(file.toPath())
                : Files.newOutputStream(file.toPath(), StandardOpenOption.CREATE_NEW)),
        null);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    try {
      Files.createLink(pathToFile(target).toPath(), pathToFile(source).toPath());
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    Files.delete(pathToFile(source).toPath());
    return true;
  }
}
