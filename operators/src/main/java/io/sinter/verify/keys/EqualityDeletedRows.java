package io.sinter.verify.keys;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeyCache.FileId;
import io.sinter.disk.KeySpace;
import io.sinter.snapshot.EqualityKeyColumns;
import io.sinter.verify.read.HashedRows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that equality deletes kill, as the gate finds them: by 64-bit fingerprints of the keys.
 *
 * <p>A fingerprint decides nothing about a row. The resolver compares whole keys, so a collision
 * here can only reject a good candidate, at odds of rows × keys / 2^64. Fingerprints take the seed
 * of the inputs' cached ones, and else the plan's. A rejection drops the cached ones, so the next
 * plan has a new seed.
 */
@Internal
public final class EqualityDeletedRows {
  /** Coarser than the resolver's on purpose: any change of the schema ends it. */
  private record Basis(String table, int schemaId, Set<Integer> key, @Nullable String mapping) {}

  private interface KeyConsumer {
    void accept(long fingerprint, long sequence);
  }

  private final TableView table;
  private final KeySpace space;
  private final List<DeleteFile> deletes;
  private final Basis basis;

  /** The inputs that are older than a delete. */
  private final Map<DataFile, RoaringBitmap> dead = new LinkedHashMap<>();

  private final List<KeyCache.Cached<FingerprintIndex>> cached;
  private final long seed;
  private final Fingerprints deleted;
  private boolean spilled;

  private EqualityDeletedRows(
      TableView table,
      KeySpace space,
      long planSeed,
      List<DeleteFile> deletes,
      List<DataFile> inputs,
      List<RoaringBitmap> bitmaps) {
    this.table = table;
    this.space = space;
    this.deletes = deletes;
    this.basis =
        new Basis(
            table.uuid(),
            table.metadata().currentSchemaId(),
            Set.copyOf(deletes.get(0).equalityFieldIds()),
            table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
    long newest = deletes.stream().mapToLong(EqualityDeletedRows::sequence).max().orElse(0);
    for (int i = 0; i < inputs.size(); i++) {
      if (sequence(inputs.get(i)) < newest) {
        dead.put(inputs.get(i), bitmaps.get(i));
      }
    }
    this.cached =
        space
            .cache()
            .find(FingerprintIndex.class, basis, List.copyOf(dead.keySet()), space.fillsCache());
    this.seed =
        cached.stream()
            .map(KeyCache.Cached::index)
            .max(Comparator.comparingInt(FingerprintIndex::blocks))
            .map(FingerprintIndex::seed)
            .orElse(planSeed);
    long keys = deletes.stream().mapToLong(DeleteFile::recordCount).sum();
    this.deleted = new Fingerprints(keys, space.indexBytes());
  }

  /** Adds to the bitmap of each input the rows that those of the deletes kill that are newer. */
  public static void addTo(
      List<RoaringBitmap> dead,
      List<DataFile> inputs,
      List<DeleteFile> deletes,
      TableView table,
      long seed,
      KeySpace space) {
    deletes.stream()
        .collect(Collectors.groupingBy(file -> Set.copyOf(file.equalityFieldIds())))
        .values()
        .forEach(alike -> new EqualityDeletedRows(table, space, seed, alike, inputs, dead).match());
  }

  private static long sequence(ContentFile<?> file) {
    return Objects.requireNonNullElse(file.dataSequenceNumber(), 0L);
  }

  private HashedRows reader() {
    return new HashedRows(table, EqualityKeyColumns.of(table.metadata(), basis.key()), seed);
  }

  private void match() {
    try (SortedPairs spill = new SortedPairs(space.newSorter())) {
      DeletedValues values = new DeletedValues();
      reader().readWatched(deletes, values, eachKey((key, sequence) -> load(key, sequence, spill)));
      if (spilled) {
        merge(spill, values);
      } else if (!deleted.isEmpty()) {
        scan(lookUp(), values);
      }
    } catch (IOException diskFailed) {
      // What was marked so far is no longer vouched for by the sorter's balance. But a mark too
      // many can only reject the candidate.
      matchInPasses();
    }
  }

  private void load(long fingerprint, long sequence, SortedPairs spill) {
    if (!spilled && deleted.isFull()) {
      spilled = true;
      for (long each : deleted.sorted()) {
        spill.add(each, deleted.get(each));
      }
    }
    if (spilled) {
      spill.add(fingerprint, sequence);
    } else {
      deleted.raise(fingerprint, sequence);
    }
  }

  private IntFunction<HashedRows.HashConsumer> eachKey(KeyConsumer consumer) {
    return file -> {
      long sequence = sequence(deletes.get(file));
      return (position, fingerprints, count) -> {
        warm(fingerprints, count);
        for (int i = 0; i < count; i++) {
          consumer.accept(fingerprints[i], sequence);
        }
      };
    };
  }

  private void warm(long[] fingerprints, int count) {
    if (!spilled) {
      deleted.warm(fingerprints, count);
    }
  }

  private IntFunction<HashedRows.HashConsumer> eachRow(RowConsumer consumer) {
    return file ->
        (position, fingerprints, count) -> {
          warm(fingerprints, count);
          for (int i = 0; i < count; i++) {
            consumer.accept(file, position + i, fingerprints[i]);
          }
        };
  }

  /** Marks the rows of these inputs whose fingerprints a newer delete has. */
  private RowConsumer marker(List<DataFile> inputs, Fingerprints keys) {
    long[] sequences = inputs.stream().mapToLong(EqualityDeletedRows::sequence).toArray();
    List<RoaringBitmap> bitmaps =
        inputs.stream().map(dead::get).map(Objects::requireNonNull).toList();
    return (file, position, fingerprint) -> {
      if (keys.get(fingerprint) > sequences[file]) {
        bitmaps.get(file).add(position);
      }
    };
  }

  /** Returns the inputs for which no index could answer. */
  private List<DataFile> lookUp() {
    List<DataFile> unanswered = new ArrayList<>(dead.keySet());
    long[] wanted = cached.isEmpty() ? new long[0] : deleted.sorted();
    for (KeyCache.Cached<FingerprintIndex> each : cached) {
      FingerprintIndex index = each.index();
      List<DataFile> inputs = unanswered.stream().filter(index::holds).toList();
      try {
        if (index.seed() == seed) {
          index.find(each.file(), wanted, inputs, marker(inputs, deleted));
          unanswered.removeAll(new HashSet<>(inputs));
        }
      } catch (IOException e) {
        space.cache().drop(each, e);
      }
    }
    return unanswered;
  }

  private void scan(List<DataFile> inputs, DeletedValues values) {
    RowConsumer marker = marker(inputs, deleted);
    long bytes =
        inputs.stream().mapToLong(DataFile::recordCount).sum() * FingerprintIndex.PAIR_BYTES;
    if (!space.fillsCache() || !space.cache().hasRoom(bytes, inputs)) {
      reader().readPruned(inputs, values.pruning(true), eachRow(marker));
      return;
    }
    try (SortedPairs rows = new SortedPairs(space.newSorter())) {
      RowConsumer sorter = RowConsumer.into(rows);
      long[] counts = new long[inputs.size()];
      RowConsumer both =
          (file, position, fingerprint) -> {
            marker.accept(file, position, fingerprint);
            sorter.accept(file, position, fingerprint);
            counts[file]++;
          };
      reader().readPruned(inputs, values.pruning(false), eachRow(both));
      fillCache(inputs, counts, rows);
    }
  }

  /** The index answers only for the inputs of which it has every row. */
  private void fillCache(List<DataFile> inputs, long[] counts, SortedPairs rows) {
    List<DataFile> whole = new ArrayList<>();
    Map<FileId, Integer> numbers = new HashMap<>();
    for (int i = 0; i < counts.length; i++) {
      if (counts[i] == inputs.get(i).recordCount()) {
        whole.add(inputs.get(i));
        numbers.put(FileId.of(inputs.get(i)), i);
      }
    }
    long bytes = rows.count() * FingerprintIndex.PAIR_BYTES;
    space.cache().add(basis, whole, bytes, out -> FingerprintIndex.write(seed, numbers, rows, out));
  }

  /** Goes through both sides in order, one high half at a time, and both to their ends. */
  private void merge(SortedPairs keys, DeletedValues values) throws IOException {
    List<DataFile> inputs = List.copyOf(dead.keySet());
    // At 2^32 high halves, even 2^36 keys leave few with the same.
    Fingerprints slice = new Fingerprints(256, Long.MAX_VALUE);
    RowConsumer marker = marker(inputs, slice);
    boolean moreKeys = keys.next();
    try (SortedPairs rows = new SortedPairs(space.newSorter())) {
      reader().readPruned(inputs, values.pruning(true), eachRow(RowConsumer.into(rows)));
      for (boolean moreRows = rows.next(); moreKeys || moreRows; slice.clear()) {
        int high = Integer.MAX_VALUE;
        for (int taken = 0; moreKeys && SortedPairs.highHalf(keys.fingerprint) <= high; ) {
          high = ++taken == 128 ? SortedPairs.highHalf(keys.fingerprint) : high;
          if (slice.isFull()) {
            throw new IOException("too many keys have one hash");
          }
          slice.raise(keys.fingerprint, keys.value);
          moreKeys = keys.next();
        }
        while (moreRows && SortedPairs.highHalf(rows.fingerprint) <= high) {
          marker.accept((int) (rows.value >> Integer.SIZE), (int) rows.value, rows.fingerprint);
          moreRows = rows.next();
        }
      }
    }
  }

  /** Needs no disk: scans the inputs each time that the keys have filled the table. */
  private void matchInPasses() {
    List<DataFile> inputs = List.copyOf(dead.keySet());
    HashedRows data = reader();
    Runnable pass = () -> data.read(inputs, eachRow(marker(inputs, deleted)));
    deleted.clear();
    reader()
        .read(
            deletes,
            eachKey(
                (fingerprint, sequence) -> {
                  if (deleted.isFull()) {
                    pass.run();
                    deleted.clear();
                  }
                  deleted.raise(fingerprint, sequence);
                }));
    pass.run();
  }
}
