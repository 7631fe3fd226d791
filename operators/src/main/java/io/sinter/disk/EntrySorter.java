package io.sinter.disk;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more entries than memory holds. Each is written to disk at most once, and none becomes an
 * object.
 */
@Internal
public final class EntrySorter implements Closeable {
  /** The merge holds a block of each run, so this many runs fit the memory that filled one. */
  private static final int RUNS_PER_MEMORY = 1024;

  private static final int MIN_BLOCK_BYTES = 512;

  private final Path directory;
  private final int memoryBytes;
  private final EntryOrder entryOrder;
  private final List<SortedRun> runs = new ArrayList<>();
  private BlockFile.@Nullable Writer spill;
  private @Nullable IOException failure;
  private long totalBytes;

  // The entries that are in no run yet, and for each its hash and then its offset.
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long[] order = {};
  private int count;

  EntrySorter(Path directory, int memoryBytes, EntryOrder entryOrder) {
    this.entryOrder = entryOrder;
    this.directory = directory;
    this.memoryBytes = memoryBytes;
  }

  /**
   * If the disk fails, {@link #sorted} says so. Entries come from the reading of a table's files,
   * which would take a failure here for one of theirs.
   */
  public void add(int hash, long value, byte[] key, int start, int length) {
    int size = Entries.HEADER_BYTES + length;
    if (count > 0 && (long) buffer.position() + size + (long) count * Long.BYTES > memoryBytes) {
      writeRun();
    }
    if (failure != null) {
      return;
    }
    if (size > buffer.remaining()) {
      int doubled = Math.min(2 * buffer.capacity(), memoryBytes);
      buffer = ByteBuffer.allocate(Math.max(doubled, buffer.position() + size)).put(buffer.flip());
    }
    if (count == order.length) {
      order = Arrays.copyOf(order, Math.max(16, count + count / 2));
    }
    order[count++] = ((long) hash << Integer.SIZE) | buffer.position();
    Entries.encode(buffer, hash, value, key, start, length);
    totalBytes += size;
  }

  private void writeRun() {
    try {
      if (spill == null) {
        spill = BlockFile.temporary(directory);
      }
      int blockBytes = Math.max(MIN_BLOCK_BYTES, memoryBytes / RUNS_PER_MEMORY);
      runs.add(SortedRun.write(new Buffered(), spill, blockBytes));
    } catch (IOException e) {
      failure = e;
      close();
    }
    buffer.clear();
    count = 0;
  }

  /** Throws at once what {@link #sorted} would, for a caller with much left to read. */
  public void checkDisk() throws IOException {
    if (failure != null) {
      throw failure;
    }
  }

  /** The size of all entries, with their headers. */
  public long bytes() {
    return totalBytes;
  }

  /** Ends the input. The result can be read until this is closed. */
  public Entries sorted() throws IOException {
    if (spill != null && count > 0) {
      writeRun();
    }
    if (failure != null) {
      throw failure;
    } else if (spill == null) {
      return new Buffered();
    }
    buffer = ByteBuffer.allocate(0);
    order = new long[0];
    return new Merged(spill.read());
  }

  /** Deletes whatever was spilled. */
  @Override
  public void close() {
    if (spill != null) {
      spill.close();
    }
  }

  private final class Buffered extends Entries {
    private static final int TOUCHED_AT_ONCE = 32;
    private static final int CACHE_LINE_BYTES = 64;

    private int index;

    @SuppressWarnings("UnusedVariable") // Or the compiler would drop the reads.
    private int touched;

    Buffered() {
      entryOrder.sort(order, count, buffer);
    }

    @Override
    public boolean next() {
      if (index == count) {
        return false;
      }
      if (index % TOUCHED_AT_ONCE == 0) {
        touchAhead();
      }
      decode(buffer, (int) order[index++]);
      return true;
    }

    /** Entries lie anywhere. Reading a byte of many at once lets their cache misses overlap. */
    @SuppressWarnings("ByteBufferBackingArray") // Allocated here, on the heap.
    private void touchAhead() {
      byte[] all = buffer.array();
      int last = all.length - 1;
      int sum = 0;
      for (int i = index; i < Math.min(count, index + TOUCHED_AT_ONCE); i++) {
        int at = (int) order[i];
        sum +=
            all[at]
                + all[Math.min(last, at + CACHE_LINE_BYTES)]
                + all[Math.min(last, at + 2 * CACHE_LINE_BYTES)];
      }
      touched = sum;
    }
  }

  private final class Merged extends Entries {
    private final PriorityQueue<Entries> waiting = new PriorityQueue<>(entryOrder::compare);
    private @Nullable Entries current;

    Merged(BlockFile.Reader file) throws IOException {
      for (SortedRun run : runs) {
        Entries cursor = run.cursor(file);
        if (cursor.next()) {
          waiting.add(cursor);
        }
      }
    }

    @Override
    public boolean next() throws IOException {
      Entries run = current != null && current.next() ? current : null;
      // Input that was nearly in order comes from one run for a long time.
      if (run == null || (!waiting.isEmpty() && entryOrder.compare(run, waiting.peek()) > 0)) {
        Entries least = waiting.poll();
        if (run != null) {
          waiting.add(run);
        }
        run = least;
      }
      current = run;
      if (run != null) {
        hash = run.hash;
        value = run.value;
        bytes = run.bytes;
        start = run.start;
        length = run.length;
      }
      return run != null;
    }
  }
}
