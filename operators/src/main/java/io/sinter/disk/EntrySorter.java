package io.sinter.disk;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Sorts more entries than memory holds, by their hashes. Each is written to disk at most once, and
 * none becomes an object.
 */
@Internal
public final class EntrySorter implements Closeable {
  /** The merge holds a block of each run, so this many runs fit the memory that filled one. */
  private static final int RUNS_PER_MEMORY = 1024;

  private static final int MIN_BLOCK_BYTES = 512;

  private final Path directory;
  private final int memoryBytes;
  private final List<SortedRun> runs = new ArrayList<>();
  private BlockFile.@Nullable Writer spill;
  private @Nullable IOException failure;
  private long totalBytes;

  // The entries that are in no run yet, and for each its hash and then its offset.
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private long[] order = {};
  private int count;

  EntrySorter(Path directory, int memoryBytes) {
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
    private int index;

    Buffered() {
      Arrays.sort(order, 0, count);
    }

    @Override
    public boolean next() {
      if (index == count) {
        return false;
      }
      decode(buffer, (int) order[index++]);
      return true;
    }
  }

  private final class Merged extends Entries {
    private final PriorityQueue<Entries> waiting =
        new PriorityQueue<>(Comparator.comparingInt(run -> run.hash));
    private @Nullable Entries current;

    Merged(BlockFile.Reader file) throws IOException {
      for (SortedRun run : runs) {
        advance(run.cursor(file));
      }
    }

    private void advance(@Nullable Entries run) throws IOException {
      if (run != null && run.next()) {
        waiting.add(run);
      }
    }

    @Override
    public boolean next() throws IOException {
      advance(current);
      Entries run = waiting.poll();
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
