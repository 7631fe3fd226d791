package io.sinter.format.parquet.read;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The bytes of one column chunk, fetched a block ahead, so no row group is ever held whole. */
@SuppressWarnings("ByteBufferBackingArray") // Fetched's buffers wrap whole arrays.
final class ChunkStream extends InputStream {
  /** The blocks of all columns together, of which each column holds up to two. */
  private static final int ROW_GROUP_BYTES = 24 << 20;

  private static final int MIN_BLOCK = 64 << 10;
  private static final int MAX_BLOCK = 4 << 20;

  /** Reading over a gap of this size costs less than another request. */
  private static final int MAX_GAP = 64 << 10;

  /** Where a chunk lies in its file. */
  record Extent(long start, long end) {
    long size() {
      return end - start;
    }
  }

  /** Starts to fetch a range of the file. */
  private interface Ranges {
    Supplier<ByteBuffer> request(long start, int size);
  }

  private final Ranges ranges;
  private final long end;
  private final int blockSize;
  private long requested;
  private @Nullable Supplier<ByteBuffer> coming;

  private byte[] block = {};
  private int at;
  private int limit;

  /** After {@link #take}: the array that holds the bytes. */
  byte[] taken = {};

  private ChunkStream(Ranges ranges, Extent extent, int blockSize) {
    this.ranges = ranges;
    this.requested = extent.start();
    this.end = extent.end();
    this.blockSize = blockSize;
  }

  /**
   * A stream over bytes that were read already. Unlike the JDK's, it takes no lock for each byte.
   */
  static ChunkStream of(ByteBuffer bytes) {
    ChunkStream stream = new ChunkStream((start, size) -> () -> bytes, new Extent(0, 0), 0);
    stream.use(bytes);
    return stream;
  }

  /** Starts to fetch the chunks of a row group. Small neighbours share a request. */
  static List<ChunkStream> open(FetchedFile file, ReadAhead reads, List<Extent> extents) {
    int share = ROW_GROUP_BYTES / Math.max(1, extents.size());
    int blockSize = Math.max(MIN_BLOCK, Math.min(MAX_BLOCK, share));
    Ranges ranges = (start, size) -> reads.start(() -> file.read(start, size));
    List<ChunkStream> streams = new ArrayList<>(extents.size());
    List<ChunkStream> small = new ArrayList<>();
    for (Extent extent : extents) {
      ChunkStream stream = new ChunkStream(ranges, extent, blockSize);
      streams.add(stream);
      ByteBuffer held = file.held(extent.start(), extent.size());
      if (held != null) {
        stream.use(held);
        stream.requested = extent.end();
      } else if (extent.size() <= blockSize) {
        small.add(stream);
      } else {
        stream.requestNext();
      }
    }
    small.sort(Comparator.comparingLong(stream -> stream.requested));
    for (int first = 0; first < small.size(); ) {
      first += requestTogether(small.subList(first, small.size()));
    }
    return streams;
  }

  /** Returns how many of the streams the one request covers. */
  private static int requestTogether(List<ChunkStream> streams) {
    ChunkStream first = streams.get(0);
    long start = first.requested;
    long furthestEnd = first.end;
    int count = 1;
    while (count < streams.size()
        && streams.get(count).requested - furthestEnd <= MAX_GAP
        && streams.get(count).end - start <= MAX_BLOCK) {
      furthestEnd = Math.max(furthestEnd, streams.get(count++).end);
    }
    int size = (int) (furthestEnd - start);
    Supplier<ByteBuffer> shared = first.ranges.request(start, size);
    for (ChunkStream stream : streams.subList(0, count)) {
      int offset = (int) (stream.requested - start);
      int length = (int) (stream.end - stream.requested);
      stream.coming =
          () -> ByteBuffer.wrap(shared.get().array(), shared.get().position() + offset, length);
      stream.requested = stream.end;
    }
    return count;
  }

  private void requestNext() {
    long start = requested;
    int size = (int) Math.min(blockSize, end - start);
    requested += size;
    coming = size == 0 ? null : ranges.request(start, size);
  }

  private void use(ByteBuffer bytes) {
    block = bytes.array();
    at = bytes.position();
    limit = bytes.limit();
  }

  private void fill() throws EOFException {
    while (at == limit) {
      if (coming == null) {
        throw new EOFException("it ends in the middle of a column or its footer");
      }
      use(coming.get());
      requestNext();
    }
  }

  @Override
  public int read() throws IOException {
    fill();
    return block[at++] & 0xFF;
  }

  @Override
  public int read(byte[] out, int start, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    fill();
    int count = Math.min(length, limit - at);
    System.arraycopy(block, at, out, start, count);
    at += count;
    return count;
  }

  /** Consumes bytes, and returns where they start in {@link #taken}. */
  int take(int length) throws IOException {
    if (length <= limit - at) {
      taken = block;
      at += length;
      return at - length;
    }
    taken = new byte[length];
    readNBytes(taken, 0, length);
    return 0;
  }
}
