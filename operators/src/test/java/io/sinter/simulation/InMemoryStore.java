package io.sinter.simulation;

import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** An object store in memory. A file appears when it is closed, and never changes. */
final class InMemoryStore implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  private final Map<String, byte[]> files = new ConcurrentHashMap<>();

  Set<String> locations() {
    return files.keySet();
  }

  @Override
  public InputFile newInputFile(String location) {
    return new File(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new File(location);
  }

  @Override
  public void deleteFile(String location) {
    files.remove(location);
  }

  /** Every file counts as written just now. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    long now = System.currentTimeMillis();
    return files.entrySet().stream()
        .filter(file -> file.getKey().startsWith(prefix))
        .map(file -> new FileInfo(file.getKey(), file.getValue().length, now))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    files.keySet().removeIf(location -> location.startsWith(prefix));
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private final class File implements InputFile, OutputFile {
    private final String location;

    File(String location) {
      this.location = location;
    }

    private byte[] bytes() {
      byte[] bytes = files.get(location);
      if (bytes == null) {
        throw new NotFoundException("No such file: %s", location);
      }
      return bytes;
    }

    @Override
    public long getLength() {
      return bytes().length;
    }

    @Override
    public SeekableInputStream newStream() {
      return new InMemoryInputFile(location, bytes()).newStream();
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public boolean exists() {
      return files.containsKey(location);
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return create();
    }

    @Override
    public PositionOutputStream create() {
      if (exists()) {
        throw new AlreadyExistsException("Cannot overwrite %s", location);
      }
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      return new PositionOutputStream() {
        @Override
        public long getPos() {
          return out.size();
        }

        @Override
        public void write(int value) {
          out.write(value);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
          out.write(bytes, offset, length);
        }

        @Override
        public void close() {
          files.put(location, out.toByteArray());
        }
      };
    }
  }
}
