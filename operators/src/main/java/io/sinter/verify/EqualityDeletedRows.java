package io.sinter.verify;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.EqualityKeyColumns;
import io.sinter.verify.read.HashedRows;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that equality deletes kill, as the gate finds them: by 64-bit fingerprints of the keys.
 *
 * <p>A fingerprint decides nothing about a row. The resolver compares whole keys, so a collision
 * here can only reject a good candidate, at odds of rows × keys / 2^64, and the next plan has a new
 * seed.
 */
final class EqualityDeletedRows {
  private static final int SLOT_BYTES = 2 * Long.BYTES;
  private static final int MIN_SLOTS = 64;
  private static final int MAX_SLOTS = 1 << 28;

  private final TableView table;
  private final long seed;
  private final long memoryBytes;

  EqualityDeletedRows(TableView table, long seed, long memoryBytes) {
    this.table = table;
    this.seed = seed;
    this.memoryBytes = memoryBytes;
  }

  /** Adds to the bitmap of each input. */
  void addTo(List<RoaringBitmap> dead, DeleteScope scope) {
    Map<Set<Integer>, List<DeleteFile>> byKey =
        scope.equality().stream()
            .collect(Collectors.groupingBy(file -> Set.copyOf(file.equalityFieldIds())));
    byKey.forEach(
        (ids, deletes) -> {
          HashedRows key =
              new HashedRows(table, EqualityKeyColumns.of(table.metadata(), ids), seed);
          long keys = deletes.stream().mapToLong(DeleteFile::recordCount).sum();
          long affordable = Math.min(MAX_SLOTS, memoryBytes / SLOT_BYTES);
          int slots = (int) Math.max(MIN_SLOTS, Math.min(affordable, 2 * keys));
          // Slices fill their table to 60% on average. One that fills it to 90% is split in two.
          long slices = Math.max(1, (long) Math.ceil(keys / (0.6 * slots)));
          for (long slice = 0; slice < slices; slice++) {
            match(dead, scope.inputs(), new Slice(key, deletes, slots, slice, slices));
          }
        });
  }

  /** The keys whose fingerprint leaves this remainder. */
  private record Slice(
      HashedRows key, List<DeleteFile> deletes, int slots, long remainder, long modulus) {
    boolean has(long fingerprint) {
      return modulus == 1 || (fingerprint >>> 32) % modulus == remainder;
    }

    Slice half(int which) {
      return new Slice(key, deletes, slots, remainder + which * modulus, 2 * modulus);
    }
  }

  private void match(List<RoaringBitmap> dead, List<DataFile> inputs, Slice slice) {
    if (!tryMatch(dead, inputs, slice)) {
      match(dead, inputs, slice.half(0));
      match(dead, inputs, slice.half(1));
    }
  }

  private boolean tryMatch(List<RoaringBitmap> dead, List<DataFile> inputs, Slice slice) {
    Fingerprints deleted = new Fingerprints(slice.slots());
    slice
        .key()
        .read(
            slice.deletes(),
            i -> loader(slice, deleted, DeleteScope.sequence(slice.deletes().get(i))));
    if (deleted.isFull()) {
      return false;
    }
    long newest = slice.deletes().stream().mapToLong(DeleteScope::sequence).max().orElse(0);
    List<Integer> older =
        IntStream.range(0, inputs.size())
            .filter(i -> DeleteScope.sequence(inputs.get(i)) < newest)
            .boxed()
            .toList();
    List<DataFile> files = older.stream().map(inputs::get).toList();
    slice
        .key()
        .read(
            files,
            i ->
                prober(slice, deleted, DeleteScope.sequence(files.get(i)), dead.get(older.get(i))));
    return true;
  }

  private static HashedRows.HashConsumer loader(Slice slice, Fingerprints deleted, long sequence) {
    return (position, fingerprints, count) -> {
      for (int i = 0; i < count && !deleted.isFull(); i++) {
        if (slice.has(fingerprints[i])) {
          deleted.raise(fingerprints[i], sequence);
        }
      }
    };
  }

  private static HashedRows.HashConsumer prober(
      Slice slice, Fingerprints deleted, long sequence, RoaringBitmap dead) {
    return (position, fingerprints, count) -> {
      for (int i = 0; i < count; i++) {
        if (slice.has(fingerprints[i]) && deleted.get(fingerprints[i]) > sequence) {
          dead.add(position + i);
        }
      }
    };
  }

  /** Fingerprint to sequence number. An equality delete's number is positive, so 0 is empty. */
  private static final class Fingerprints {
    private final long[] pairs;
    private final int slots;
    private int size;

    Fingerprints(int slots) {
      this.slots = slots;
      this.pairs = new long[2 * slots];
    }

    boolean isFull() {
      return size > 0.9 * slots;
    }

    void raise(long fingerprint, long sequence) {
      int at = find(fingerprint);
      size += pairs[at + 1] == 0 ? 1 : 0;
      pairs[at] = fingerprint;
      pairs[at + 1] = Math.max(pairs[at + 1], sequence);
    }

    long get(long fingerprint) {
      return pairs[find(fingerprint) + 1];
    }

    private int find(long fingerprint) {
      int at = 2 * (int) (((fingerprint & 0xFFFFFFFFL) * slots) >>> 32);
      while (pairs[at + 1] != 0 && pairs[at] != fingerprint) {
        at = at + 2 == pairs.length ? 0 : at + 2;
      }
      return at;
    }
  }
}
