package io.sinter.io;

import io.sinter.Internal;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes every byte through a {@link ByteMeter}, and remembers the files that it created. It
 * deletes only those, so work that holds no other {@link FileIO} cannot delete a file of the
 * table's.
 */
@Internal
public final class MeteredIO implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(MeteredIO.class);

  private final FileIO io;
  private final ByteMeter meter;
  private final IoParallelism ioParallelism;
  private final Set<String> created = ConcurrentHashMap.newKeySet();

  public MeteredIO(FileIO io, ByteMeter meter) {
    this(io, meter, IoParallelism.DEFAULT);
  }

  public MeteredIO(FileIO io, ByteMeter meter, IoParallelism ioParallelism) {
    this.ioParallelism = ioParallelism;
    this.io = io;
    this.meter = meter;
  }

  IoParallelism ioParallelism() {
    return ioParallelism;
  }

  public Set<String> created() {
    return Set.copyOf(created);
  }

  /** Deletes uncommitted files as far as the store allows. What stays is an orphan, no worse. */
  public static void discard(FileIO io, Collection<String> locations) {
    // A cancelled thread must still clean up, and some stores refuse an interrupted one.
    boolean interrupted = Thread.interrupted();
    for (String location : locations) {
      try {
        io.deleteFile(location);
      } catch (Throwable e) {
        LOG.warn("Cannot delete the unused file {} ({})", location, e.getClass().getSimpleName());
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Pays for a read of known size before it begins, and returns the file to read from at full
   * speed. A stream that waited for its pace would keep one of the store's few connections from
   * every other table meanwhile.
   */
  public static InputFile prepaid(InputFile file, long bytes) throws IOException {
    if (file instanceof Input metered) {
      metered.meter().afterRead(bytes);
      return metered.file();
    }
    return file;
  }

  @Override
  public InputFile newInputFile(String path) {
    return new Input(io.newInputFile(path), meter);
  }

  @Override
  public InputFile newInputFile(String path, long length) {
    return new Input(io.newInputFile(path, length), meter);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    OutputFile file = io.newOutputFile(path);
    created.add(file.location());
    return new Output(file, meter);
  }

  @Override
  public void deleteFile(String path) {
    if (created.contains(path)) {
      io.deleteFile(path);
    }
  }

  @Override
  public Map<String, String> properties() {
    return io.properties();
  }

  private record Input(InputFile file, ByteMeter meter) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return new In(file.newStream(), meter);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }

    @Override
    public String toString() {
      return location();
    }
  }

  private record Output(OutputFile file, ByteMeter meter) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return new Out(file.create(), meter);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return new Out(file.createOrOverwrite(), meter);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(file.toInputFile(), meter);
    }

    @Override
    public String toString() {
      return location();
    }
  }

  private static final class In extends SeekableInputStream {
    private final SeekableInputStream stream;
    private final ByteMeter meter;

    In(SeekableInputStream stream, ByteMeter meter) {
      this.stream = stream;
      this.meter = meter;
    }

    @Override
    public int read() throws IOException {
      int value = stream.read();
      meter.afterRead(value < 0 ? 0 : 1);
      return value;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = stream.read(buffer, offset, length);
      meter.afterRead(Math.max(0, count));
      return count;
    }

    @Override
    public long getPos() throws IOException {
      return stream.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      stream.seek(position);
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }

  private static final class Out extends PositionOutputStream {
    private final PositionOutputStream stream;
    private final ByteMeter meter;

    Out(PositionOutputStream stream, ByteMeter meter) {
      this.stream = stream;
      this.meter = meter;
    }

    @Override
    public void write(int value) throws IOException {
      charge(1);
      stream.write(value);
    }

    @Override
    public void write(byte[] buffer, int offset, int length) throws IOException {
      charge(length);
      stream.write(buffer, offset, length);
    }

    /** A writer whose write failed may never close its stream, so a refusal does. */
    private void charge(int bytes) throws IOException {
      try {
        meter.beforeWrite(bytes);
      } catch (IOException | RuntimeException refusal) {
        try (stream) {
          throw refusal;
        }
      }
    }

    @Override
    public long getPos() throws IOException {
      return stream.getPos();
    }

    @Override
    public void flush() throws IOException {
      stream.flush();
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }
}
