package io.sinter.format.fetch;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** A file whose bytes are in memory. */
final class InMemoryFile implements InputFile {
  private final String location;
  private final byte[] bytes;

  InMemoryFile(String location, byte[] bytes) {
    this.location = location;
    this.bytes = bytes;
  }

  @Override
  public long getLength() {
    return bytes.length;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public boolean exists() {
    return true;
  }

  @Override
  public String toString() {
    return location;
  }

  @Override
  public SeekableInputStream newStream() {
    ByteArrayInputStream in = new ByteArrayInputStream(bytes);
    return new SeekableInputStream() {
      @Override
      public long getPos() {
        return bytes.length - (long) in.available();
      }

      @Override
      public void seek(long position) throws IOException {
        in.reset();
        in.skipNBytes(position);
      }

      @Override
      public int read() {
        return in.read();
      }

      @Override
      public int read(byte[] out, int start, int length) {
        return length == 0 ? 0 : in.read(out, start, length);
      }
    };
  }
}
