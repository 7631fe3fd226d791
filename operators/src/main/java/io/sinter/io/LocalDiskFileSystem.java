package io.sinter.io;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.commons.lang3.function.FailableRunnable;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's local file system, without a process per file, with a rename fit for commits, and with
 * an ordinary exception for a full disk.
 */
@Internal
public final class LocalDiskFileSystem extends LocalFileSystem {
  /** With Hadoop's default, each 4 KiB would be a system call. */
  private static final int MIN_BUFFER_BYTES = 64 << 10;

  public LocalDiskFileSystem() {
    super(new Raw());
  }

  /**
   * Hadoop's stream costs more to open and close than a small file costs to read. It would check a
   * side file of checksums, but Parquet's pages carry their own, which are checked instead.
   */
  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return path.getName().endsWith(".parquet")
        ? new FSDataInputStream(new Direct(new RandomAccessFile(pathToFile(path), "r")))
        : super.open(path, bufferSize);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    int buffer = Math.max(bufferSize, MIN_BUFFER_BYTES);
    OutputStream stream =
        super.create(path, permission, overwrite, buffer, replication, blockSize, progress);
    return new FSDataOutputStream(new WholeOrGone(path, stream), null);
  }

  /**
   * Hadoop reports a full disk as an Error, which passes all of Iceberg's handlers. This reports an
   * IOException, and removes the partial file: of a commit's metadata, nobody else knows the name.
   */
  private final class WholeOrGone extends OutputStream {
    private final Path path;
    private final OutputStream stream;
    private @Nullable SinterException failure;

    WholeOrGone(Path path, OutputStream stream) {
      this.path = path;
      this.stream = stream;
    }

    @Override
    public void write(int value) throws IOException {
      attempt(() -> stream.write(value));
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      attempt(() -> stream.write(bytes, offset, length));
    }

    @Override
    public void flush() throws IOException {
      attempt(stream::flush);
    }

    @Override
    public void close() throws IOException {
      attempt(stream::close);
    }

    private void attempt(FailableRunnable<IOException> step) throws IOException {
      if (failure == null) {
        try {
          step.run();
          return;
        } catch (FSError e) {
          String why = ExceptionUtils.getRootCause(e).getMessage();
          failure = new SinterException(Code.FAILED, "Cannot write " + path + ": " + why, e);
          IOUtils.cleanupWithLogger(null, stream, () -> delete(path, false));
        }
      }
      throw new IOException(failure.getMessage(), failure);
    }
  }

  private static final class Direct extends FSInputStream {
    private final RandomAccessFile file;

    Direct(RandomAccessFile file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      return file.read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return file.read(buffer, offset, length);
    }

    @Override
    public void seek(long position) throws IOException {
      file.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return file.getFilePointer();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }

  private static final class Raw extends RawLocalFileSystem {
    /** Without its native library Hadoop would run chmod for each file. The umask applies. */
    @Override
    public void setPermission(Path path, FsPermission permission) {}

    /**
     * A path-based table commits by renaming to the next version's name, and a POSIX rename would
     * replace a neighbour's commit of that version. A hard link fails instead.
     */
    @Override
    public boolean rename(Path source, Path target) throws IOException {
      if (!target.getName().endsWith(".metadata.json")) {
        return super.rename(source, target);
      }
      File from = pathToFile(source);
      try {
        Files.createLink(pathToFile(target).toPath(), from.toPath());
      } catch (FileAlreadyExistsException taken) {
        return false;
      } catch (FileSystemException | UnsupportedOperationException noHardLinks) {
        return super.rename(source, target);
      }
      Files.deleteIfExists(from.toPath());
      return true;
    }
  }
}
