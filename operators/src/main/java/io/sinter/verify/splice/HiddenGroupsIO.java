package io.sinter.verify.splice;

import io.sinter.format.fetch.FetchedFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * Shows some Parquet files with another footer after their last byte. A reader then meets only the
 * row groups that this footer lists, and reads them from the real file.
 */
final class HiddenGroupsIO implements FileIO {
  private static final long serialVersionUID = 1L;

  private final FileIO io;
  private final Map<String, byte[]> ends = new ConcurrentHashMap<>();

  HiddenGroupsIO(FileIO io) {
    this.io = io;
  }

  /** Returns the length that the file now has. */
  long extend(OpenFile file, byte[] end) {
    ends.put(file.location(), end);
    return file.bytes().length() + end.length;
  }

  @Override
  public InputFile newInputFile(String location) {
    byte[] end = ends.get(location);
    InputFile real = io.newInputFile(location);
    try {
      return end == null ? real : new Extended(location, FetchedFile.endOf(real), end);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public OutputFile newOutputFile(String location) {
    throw new UnsupportedOperationException("The gate writes nothing");
  }

  @Override
  public void deleteFile(String location) {
    throw new UnsupportedOperationException("The gate deletes nothing");
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Extended(String location, FetchedFile real, byte[] end) implements InputFile {
    @Override
    public long getLength() {
      return real.length() + end.length;
    }

    @Override
    public boolean exists() {
      return true;
    }

    @Override
    public SeekableInputStream newStream() {
      return new SeekableInputStream() {
        private long position;

        @Override
        public long getPos() {
          return position;
        }

        @Override
        public void seek(long target) {
          position = target;
        }

        @Override
        public int read() throws IOException {
          byte[] one = new byte[1];
          return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
        }

        @Override
        public int read(byte[] out, int start, int length) throws IOException {
          if (length > 0 && position >= getLength()) {
            return -1;
          }
          ByteBuffer bytes = at(position, length);
          int count = bytes.remaining();
          bytes.get(out, start, count);
          position += count;
          return count;
        }
      };
    }

    /** Up to so many bytes, in one request. */
    private ByteBuffer at(long position, int most) throws IOException {
      long intoEnd = position - real.length();
      return intoEnd < 0
          ? real.read(position, (int) Math.min(most, -intoEnd))
          : ByteBuffer.wrap(end, (int) intoEnd, Math.min(most, end.length - (int) intoEnd));
    }
  }
}
