package io.sinter.delta.log;

import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.PositionOutputStream;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/**
 * Gives Delta Kernel one table's log through Sinter's store, so that one set of properties and
 * credentials serves. Kernel can change nothing there.
 *
 * @param written takes the one file that Kernel may write
 */
record KernelFiles(LogDirectory log, ByteArrayOutputStream written) implements FileIO {
  /** Kernel spells the table's directory in its own way. */
  private String location(String path) {
    return log.location() + StringUtils.substringAfterLast(path, "/" + LogDirectory.NAME);
  }

  @Override
  public CloseableIterator<FileStatus> listFrom(String path) {
    String directory = StringUtils.substringBeforeLast(path, "/");
    return Utils.toCloseableIterator(
        log.store().list(location(directory), StringUtils.substringAfterLast(path, "/")).stream()
            .map(file -> FileStatus.of(directory + "/" + file.name(), file.size(), file.millis()))
            .iterator());
  }

  @Override
  public FileStatus getFileStatus(String path) throws IOException {
    if (written.size() > 0) {
      return FileStatus.of(path, written.size(), 0);
    }
    LogStore.Stored file =
        log.store().read(location(path)).orElseThrow(() -> new FileNotFoundException(path));
    return FileStatus.of(path, file.bytes().length, file.millis());
  }

  @Override
  public String resolvePath(String path) {
    return path;
  }

  @Override
  public boolean mkdirs(String path) {
    return true;
  }

  @Override
  public InputFile newInputFile(String path, long size) {
    return new Input(path, log.store().io().newInputFile(location(path)));
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new Output(path, written);
  }

  @Override
  public boolean delete(String path) {
    throw new UnsupportedOperationException("Sinter deletes nothing from a log");
  }

  @Override
  public Optional<String> getConf(String key) {
    return Optional.empty();
  }

  @Override
  public void copyFileAtomically(String from, String to, boolean overwrite) {
    throw new UnsupportedOperationException("Sinter copies nothing within a log");
  }

  private record Input(String path, org.apache.iceberg.io.InputFile file) implements InputFile {
    @Override
    public long length() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      if (!file.exists()) {
        throw new FileNotFoundException(path);
      }
      var in = file.newStream();
      return new SeekableInputStream() {
        @Override
        public long getPos() throws IOException {
          return in.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          in.seek(position);
        }

        @Override
        public void readFully(byte[] bytes, int offset, int length) throws IOException {
          IOUtils.readFully(in, bytes, offset, length);
        }

        @Override
        public int read() throws IOException {
          return in.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          return in.read(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
          in.close();
        }
      };
    }
  }

  /**
   * Gathers a file in memory. The caller stores it, since Kernel closes even a file that it has not
   * finished.
   */
  private record Output(String path, ByteArrayOutputStream bytes) implements OutputFile {
    @Override
    public PositionOutputStream create(boolean atomically) {
      return new PositionOutputStream() {
        @Override
        public long getPos() {
          return bytes.size();
        }

        @Override
        public void write(int value) {
          bytes.write(value);
        }

        @Override
        public void write(byte[] source, int offset, int length) {
          bytes.write(source, offset, length);
        }
      };
    }

    @Override
    public void writeAtomically(CloseableIterator<String> lines, boolean overwrite) {
      throw new UnsupportedOperationException("Sinter writes a log's JSON itself");
    }
  }
}
