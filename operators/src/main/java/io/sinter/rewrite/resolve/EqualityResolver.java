package io.sinter.rewrite.resolve;

import io.sinter.disk.Entries;
import io.sinter.disk.EntrySorter;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeySpace;
import io.sinter.snapshot.LiveFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Marks the rows that equality deletes with one set of key columns have killed.
 *
 * <p>The deleted keys go into an index. It is probed with the rows that the key cache finds, and
 * with a scan of the other files. If the keys outgrow their memory, they and the data's keys are
 * sorted by hash on disk, and meet a slice at a time. If the disk fails at that, the data is
 * scanned once for each index that the keys fill.
 *
 * <p>Each way marks only dead rows, so one that fails leaves nothing for the next to undo.
 */
final class EqualityResolver {
  private static final Logger LOG = LoggerFactory.getLogger(EqualityResolver.class);

  /** An index this small goes on whatever the limit, so that the work always ends. */
  private static final int MIN_INDEX_KEYS = 16;

  /** A slice that stays in the processor's cache. */
  private static final long SLICE_BYTES = 512 << 10;

  private final KeyReader reader;
  private final List<DeleteFile> deletes;
  private final KeySpace space;
  private final Map<DataFile, RoaringBitmap> dead;

  /** Those that are older than a delete. */
  private final List<DataFile> files;

  private KeyIndex index = new KeyIndex();
  private boolean spills;

  EqualityResolver(
      KeyReader reader,
      List<DeleteFile> deletes,
      KeySpace space,
      Map<DataFile, RoaringBitmap> dead) {
    long newest = deletes.stream().mapToLong(LiveFiles::sequence).max().orElse(0);
    this.reader = reader;
    this.deletes = deletes;
    this.space = space;
    this.dead = dead;
    this.files = dead.keySet().stream().filter(file -> LiveFiles.sequence(file) < newest).toList();
  }

  void markDead() {
    try (EntrySorter spill = space.newSorter()) {
      KeyBounds bounds;
      try (KeyBatch keys = new KeyBatch(() -> index, loader(spill))) {
        bounds = reader.readDeletes(deletes, keys);
      }
      if (spills) {
        join(spill.sorted(), bounds);
      } else if (index.size() > 0) {
        List<DataFile> scanned = lookUp();
        try (KeyBatch rows = new KeyBatch(() -> index, prober(scanned))) {
          scan(scanned, bounds, rows);
        }
      }
    } catch (IOException e) {
      LOG.warn("Cannot spill equality keys, so the data is read several times: {}", e.toString());
      scanInPasses();
    }
  }

  private KeyReader.Consumer loader(EntrySorter spill) {
    return (hash, sequenceNumber, key, start, length) -> {
      if (spills) {
        spill.add(hash, sequenceNumber, key, start, length);
        return;
      }
      index.put(hash, key, start, length, sequenceNumber);
      if (isFull()) {
        spills = true;
        index.forEach(spill::add);
        index = new KeyIndex();
      }
    };
  }

  private boolean isFull() {
    return index.exceeds(space.indexBytes()) && index.size() > MIN_INDEX_KEYS;
  }

  /** Marks each row of these files whose key the index has from a newer delete. */
  private KeyReader.Consumer prober(List<DataFile> probed) {
    long[] sequenceNumbers = probed.stream().mapToLong(LiveFiles::sequence).toArray();
    RoaringBitmap[] bitmaps =
        probed.stream()
            .map(file -> Objects.requireNonNull(dead.get(file)))
            .toArray(RoaringBitmap[]::new);
    return (hash, row, key, start, length) -> {
      int file = KeyReader.file(row);
      if (index.get(hash, key, start, length) > sequenceNumbers[file]) {
        bitmaps[file].add(KeyReader.position(row));
      }
    };
  }

  /** Probes with what the cache has, and returns the files that are left to scan. */
  private List<DataFile> lookUp() {
    List<KeyCache.Cached<CachedKeys>> found =
        space.cache().find(CachedKeys.class, reader.basis(), files, space.fillsCache());
    int[] hashes = found.isEmpty() ? new int[0] : index.sortedHashes();
    List<DataFile> left = new ArrayList<>(files);
    for (KeyCache.Cached<CachedKeys> cached : found) {
      List<DataFile> held = left.stream().filter(cached.index()::holds).toList();
      try {
        cached.index().find(cached.file(), hashes, held, prober(held));
        left.removeAll(new HashSet<>(held));
      } catch (IOException e) {
        space.cache().drop(cached, e);
      }
    }
    return left;
  }

  private void scan(List<DataFile> scanned, KeyBounds bounds, KeyReader.Consumer prober) {
    long estimate = CachedKeys.estimateBytes(scanned, index.meanKeyBytes());
    if (!space.fillsCache() || !space.cache().hasRoom(estimate, scanned)) {
      reader.readData(scanned, bounds, false, prober);
      return;
    }
    try (EntrySorter rows = space.newSorter()) {
      List<DataFile> read =
          reader.readData(
              scanned,
              bounds,
              true,
              (hash, row, key, start, length) -> {
                prober.accept(hash, row, key, start, length);
                rows.add(hash, row, key, start, length);
              });
      space
          .cache()
          .add(
              reader.basis(),
              read,
              rows.bytes(),
              out -> CachedKeys.write(rows, scanned, read, out));
    }
  }

  private void join(Entries keys, KeyBounds bounds) throws IOException {
    KeyReader.Consumer prober = prober(files);
    long sliceBytes = Math.min(SLICE_BYTES, space.indexBytes() / 2);
    try (EntrySorter spill = space.newSorter()) {
      reader.readData(files, bounds, false, spill::add);
      Entries rows = spill.sorted();
      boolean moreRows = rows.next();
      for (boolean moreKeys = keys.next(); moreKeys && moreRows; ) {
        index = new KeyIndex();
        int last;
        do {
          last = keys.hash;
          index.put(keys.hash, keys.bytes, keys.start, keys.length, keys.value);
          moreKeys = keys.next();
        } while (moreKeys && (keys.hash == last || !index.exceeds(sliceBytes)));
        for (; moreRows && rows.hash <= last; moreRows = rows.next()) {
          prober.accept(rows.hash, rows.value, rows.bytes, rows.start, rows.length);
        }
      }
    }
  }

  private void scanInPasses() {
    Runnable pass =
        () -> {
          reader.readData(files, (leaf, bounds) -> false, false, prober(files));
          index = new KeyIndex();
        };
    index = new KeyIndex();
    reader.readDeletes(
        deletes,
        (hash, sequenceNumber, key, start, length) -> {
          if (isFull()) {
            pass.run();
          }
          index.put(hash, key, start, length, sequenceNumber);
        });
    pass.run();
  }
}
