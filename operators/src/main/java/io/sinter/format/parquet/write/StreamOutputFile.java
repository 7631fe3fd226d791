package io.sinter.format.parquet.write;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.OutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.PositionOutputStream;

/** One of Iceberg's open streams as the file that Parquet's writer wants to create. */
final class StreamOutputFile implements OutputFile {
  private final PositionOutputStream stream;

  StreamOutputFile(OutputStream out) {
    // Parquet writes a footer and its indexes a few bytes at a time.
    this.stream =
        new DelegatingPositionOutputStream(new BufferedOutputStream(out, 64 << 10)) {
          private long position;

          @Override
          public long getPos() {
            return position;
          }

          @Override
          public void write(int value) throws IOException {
            super.write(value);
            position++;
          }

          @Override
          public void write(byte[] bytes) throws IOException {
            write(bytes, 0, bytes.length);
          }

          @Override
          public void write(byte[] bytes, int start, int length) throws IOException {
            super.write(bytes, start, length);
            position += length;
          }
        };
  }

  long length() throws IOException {
    return stream.getPos();
  }

  @Override
  public PositionOutputStream create(long blockSizeHint) {
    return stream;
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) {
    return stream;
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
