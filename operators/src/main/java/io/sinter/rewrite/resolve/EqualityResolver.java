package io.sinter.rewrite.resolve;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.format.row.KeyEncoder;
import io.sinter.snapshot.LiveFiles;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Marks the rows that equality deletes with one set of key columns have killed.
 *
 * <p>A pass indexes the keys whose hash lies in one range, then probes it with the data's keys. The
 * first pass tries the whole range. When the index outgrows its memory, the range is narrowed by
 * how far the pass got.
 */
final class EqualityResolver {
  private static final Hasher64 HASHER = Hashing.farmHashNa();
  private static final long ALL_HASHES = 1L << 32;

  /** A slice this small goes ahead whatever the limit, so that passes always end. */
  private static final int MIN_SLICE_KEYS = 16;

  private final KeyReader keys;

  private final List<DeleteFile> deletes;
  private final long memoryBytes;

  EqualityResolver(KeyReader keys, List<DeleteFile> deletes, long memoryBytes) {
    this.keys = keys;

    this.deletes = deletes;
    this.memoryBytes = memoryBytes;
  }

  void markDead(Map<DataFile, RoaringBitmap> dead) {
    long total = deletes.stream().mapToLong(DeleteFile::recordCount).sum();
    long from = 0;
    long width = ALL_HASHES;
    while (from < ALL_HASHES) {
      Pass pass = new Pass(from, width);
      keys.read(deletes, file -> pass.full ? null : pass.loader(file));
      if (pass.full) {
        width = Math.max(1, (long) (0.9 * width * pass.keysSeen / total));
      } else {
        keys.read(
            dead.keySet().stream().filter(pass::mayHit).toList(),
            file -> pass.prober(file, Objects.requireNonNull(dead.get(file))));
        from += width;
      }
    }
  }

  private final class Pass {
    private final KeyIndex index = new KeyIndex();
    private final long from;
    private final long width;
    private long keysSeen;
    private long newestDelete;
    private boolean full;

    Pass(long from, long width) {
      this.from = from;
      this.width = width;
    }

    KeyEncoder.KeyConsumer loader(DeleteFile file) {
      long sequenceNumber = LiveFiles.sequence(file);
      newestDelete = Math.max(newestDelete, sequenceNumber);
      return (position, key, start, length) -> {
        if (!full) {
          keysSeen++;
          long hash = HASHER.hashBytesToLong(key, start, length);
          if (covers(hash)) {
            index.put((int) hash, key, start, length, sequenceNumber);
            full = index.exceeds(memoryBytes) && index.size() > MIN_SLICE_KEYS;
          }
        }
      };
    }

    boolean mayHit(DataFile file) {
      return index.size() > 0 && LiveFiles.sequence(file) < newestDelete;
    }

    KeyEncoder.KeyConsumer prober(DataFile file, RoaringBitmap dead) {
      long sequenceNumber = LiveFiles.sequence(file);
      return (position, key, start, length) -> {
        long hash = HASHER.hashBytesToLong(key, start, length);
        if (covers(hash) && index.get((int) hash, key, start, length) > sequenceNumber) {
          dead.add(position);
        }
      };
    }

    /** The high half of the hash picks the pass, and the low half the slot. */
    private boolean covers(long hash) {
      long offset = (hash >>> 32) - from;
      return offset >= 0 && offset < width;
    }
  }
}
