package io.sinter.format.parquet.splice;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A range of a file, fetched a block ahead. It blames the file for a failed request itself, since
 * whoever reads it also writes.
 */
final class BlockStream extends InputStream {
  private static final int BLOCK_BYTES = 4 << 20;

  private final String location;
  private final FetchedFile file;
  private final ReadAhead reads;
  private final long end;
  private long requested;
  private long position;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private @Nullable Supplier<ByteBuffer> coming;

  BlockStream(String location, FetchedFile file, ReadAhead reads, long start, long size) {
    this.location = location;
    this.file = file;
    this.reads = reads;
    this.end = start + size;
    this.requested = start;
    this.position = start;
    requestNext();
  }

  /** For Parquet's writer, which seeks to each chunk, where the stream already is. */
  SeekableInputStream seekable() {
    return new DelegatingSeekableInputStream(this) {
      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void seek(long target) {
        if (target != position) {
          throw new IllegalStateException("Cannot seek from " + position + " to " + target);
        }
      }
    };
  }

  private void requestNext() {
    long start = requested;
    int size = (int) Math.min(BLOCK_BYTES, end - start);
    requested += size;
    coming = size == 0 ? null : reads.start(() -> file.read(start, size));
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] out, int start, int length) {
    if (!block.hasRemaining()) {
      if (coming == null) {
        return -1;
      }
      try {
        block = coming.get();
      } catch (RuntimeException e) {
        throw FetchedFile.unreadable(location, e);
      }
      requestNext();
    }
    int count = Math.min(length, block.remaining());
    block.get(out, start, count);
    position += count;
    return count;
  }
}
