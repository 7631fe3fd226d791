package io.sinter.rewrite.resolve;

import io.sinter.disk.BlockFile;
import io.sinter.disk.Entries;
import io.sinter.disk.EntrySorter;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeyCache.FileId;
import io.sinter.disk.SortedRun;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;

/** The resolver's index in the key cache: the whole key of each row of some files, by its hash. */
final class CachedKeys {
  /** For each file whose rows it holds, the index by which they name it. */
  private final Map<FileId, Integer> files;

  private final SortedRun keys;

  private CachedKeys(Map<FileId, Integer> files, SortedRun keys) {
    this.files = files;
    this.keys = keys;
  }

  /** About how large the index of the files would be. */
  static long estimateBytes(List<DataFile> files, int keyBytes) {
    return files.stream().mapToLong(DataFile::recordCount).sum()
        * (Entries.HEADER_BYTES + keyBytes);
  }

  /**
   * Writes an index of the sorter's rows.
   *
   * @param scanned the list by which they name their files
   * @param read those of the files whose rows they are
   */
  static CachedKeys write(
      EntrySorter rows, List<DataFile> scanned, List<DataFile> read, BlockFile.Writer out)
      throws IOException {
    Set<DataFile> held = new HashSet<>(read);
    Map<FileId, Integer> files = new HashMap<>();
    for (int i = 0; i < scanned.size(); i++) {
      if (held.contains(scanned.get(i))) {
        files.put(FileId.of(scanned.get(i)), i);
      }
    }
    return new CachedKeys(files, SortedRun.write(rows.sorted(), out, KeyCache.BLOCK_BYTES));
  }

  boolean holds(DataFile file) {
    return files.containsKey(FileId.of(file));
  }

  /**
   * Gives the consumer the rows that have one of the hashes, as a scan of the wanted files would.
   *
   * @param hashes ascending
   * @param wanted some of the files that it holds
   */
  void find(BlockFile file, int[] hashes, List<DataFile> wanted, KeyReader.Consumer consumer)
      throws IOException {
    Map<Integer, Integer> places = new HashMap<>();
    wanted.forEach(each -> places.put(files.get(FileId.of(each)), places.size()));
    try (BlockFile.Reader blocks = file.open()) {
      SortedRun.Cursor rows = keys.cursor(blocks);
      for (int hash : hashes) {
        for (boolean more = rows.skipTo(hash); more && rows.hash == hash; more = rows.next()) {
          Integer place = places.get(KeyReader.file(rows.value));
          if (place != null) {
            long row = KeyReader.row(place, KeyReader.position(rows.value));
            consumer.accept(hash, row, rows.bytes, rows.start, rows.length);
          }
        }
      }
    }
  }
}
