package io.sinter.disk;

import io.sinter.Internal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/** Sorted entries in consecutive blocks of a file. The first hash of each block is in memory. */
@Internal
public final class SortedRun {
  private final int firstBlock;
  private final int[] firstHashes;

  private SortedRun(int firstBlock, int[] firstHashes) {
    this.firstBlock = firstBlock;
    this.firstHashes = firstHashes;
  }

  /** A block ends with the entry that takes it to {@code blockBytes} or beyond. */
  @SuppressWarnings("ByteBufferBackingArray") // Allocated here, on the heap.
  public static SortedRun write(Entries entries, BlockFile.Writer file, int blockBytes)
      throws IOException {
    int firstBlock = file.blocks();
    IntStream.Builder firstHashes = IntStream.builder();
    ByteBuffer block = ByteBuffer.allocate(2 * blockBytes);
    for (boolean more = entries.next(); more; block.clear()) {
      firstHashes.add(entries.hash);
      for (; more && block.position() < blockBytes; more = entries.next()) {
        int size = Entries.HEADER_BYTES + entries.length;
        if (size > block.remaining()) {
          block = ByteBuffer.allocate(blockBytes + size).put(block.flip());
        }
        Entries.encode(
            block, entries.hash, entries.value, entries.bytes, entries.start, entries.length);
      }
      file.append(block.array(), block.position());
    }
    return new SortedRun(firstBlock, firstHashes.build().toArray());
  }

  public Cursor cursor(BlockFile.Reader file) {
    return new Cursor(file);
  }

  /** Goes through the run once. */
  public final class Cursor extends Entries {
    private final BlockFile.Reader file;
    private ByteBuffer block = ByteBuffer.allocate(0);
    private int nextBlock;
    private int at;
    private boolean isOnEntry;

    private Cursor(BlockFile.Reader file) {
      this.file = file;
    }

    @Override
    public boolean next() throws IOException {
      if (at == block.limit() && nextBlock < firstHashes.length) {
        block = file.read(firstBlock + nextBlock++, block);
        at = 0;
      }
      isOnEntry = at < block.limit();
      if (isOnEntry) {
        decode(block, at);
        at = start + length;
      }
      return isOnEntry;
    }

    /**
     * Moves on to the first entry whose hash is not below this one, without reading the blocks in
     * between. Returns whether there is one.
     */
    public boolean skipTo(int wanted) throws IOException {
      if (isOnEntry && hash >= wanted) {
        return true;
      }
      // Entries with one hash may span blocks, so they may begin in the last that starts below it.
      int below = nextBlock - 1;
      for (int notBelow = firstHashes.length; notBelow - below > 1; ) {
        int middle = (below + notBelow) >>> 1;
        if (firstHashes[middle] < wanted) {
          below = middle;
        } else {
          notBelow = middle;
        }
      }
      if (below >= nextBlock) {
        nextBlock = below;
        at = block.limit();
      }
      while (next()) {
        if (hash >= wanted) {
          return true;
        }
      }
      return false;
    }
  }
}
