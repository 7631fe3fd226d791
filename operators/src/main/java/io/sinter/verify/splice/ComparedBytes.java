package io.sinter.verify.splice;

import io.sinter.format.fetch.ReadAhead;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** The bytes of a row group. None is handed out before it was found equal in the copy. */
final class ComparedBytes extends InputStream {
  private static final int BLOCK_BYTES = 4 << 20;

  private record Blocks(Supplier<ByteBuffer> original, Supplier<ByteBuffer> copy) {}

  private final GroupPair pair;
  private final ReadAhead reads;
  private final long end;
  private long requested;
  private long blockEnd;
  private ByteBuffer block = ByteBuffer.allocate(0);
  private @Nullable Blocks coming;

  ComparedBytes(GroupPair pair, ReadAhead reads) {
    this.pair = pair;
    this.reads = reads;
    this.requested = GroupPair.start(pair.original());
    this.blockEnd = requested;
    this.end = requested + GroupPair.size(pair.original());
    requestNext();
  }

  /** In the input. */
  long position() {
    return blockEnd - block.remaining();
  }

  private void requestNext() {
    long start = requested;
    long size = Math.min(BLOCK_BYTES, end - start);
    requested += size;
    coming =
        size <= 0
            ? null
            : new Blocks(
                reads.start(() -> pair.input().read(start, size)),
                reads.start(() -> pair.output().read(start + pair.shift(), size)));
  }

  private void fill() throws EOFException {
    if (block.hasRemaining()) {
      return;
    } else if (coming == null) {
      throw new EOFException("a page reaches beyond its row group");
    }
    Blocks next = coming;
    requestNext();
    block = next.original().get();
    blockEnd += block.remaining();
    pair.require(block.equals(next.copy().get()), "bytes");
  }

  @Override
  public int read() throws IOException {
    fill();
    return block.get() & 0xFF;
  }

  @Override
  public int read(byte[] out, int start, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    fill();
    int count = Math.min(length, block.remaining());
    block.get(out, start, count);
    return count;
  }

  /** Consumes so many bytes. */
  int checksum(int length) throws IOException {
    CRC32 crc = new CRC32();
    for (int left = length; left > 0; ) {
      fill();
      int count = Math.min(left, block.remaining());
      crc.update(block.slice(block.position(), count));
      block.position(block.position() + count);
      left -= count;
    }
    return (int) crc.getValue();
  }
}
