package io.sinter.commit;

import io.sinter.catalog.TableView;
import io.sinter.format.deletes.PositionReader;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.PathSpellingCheck;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** Reads position deletes, each file once, so that a lost race costs only what is new. */
final class PositionDeleteCache {
  private final PositionReader reader;
  private final Map<String, Map<String, RoaringBitmap>> read = new HashMap<>();

  PositionDeleteCache(TableView table) {
    this.reader = new PositionReader(table);
  }

  /** For each of the live files, the rows that are deleted by position in the snapshot. */
  List<RoaringBitmap> deleted(LiveFiles snapshot, List<DataFile> files) {
    Map<String, Integer> indexes = new HashMap<>();
    files.forEach(file -> indexes.put(file.location(), indexes.size()));
    List<RoaringBitmap> deleted = files.stream().map(file -> new RoaringBitmap()).toList();
    for (DeleteFile delete : snapshot.deletesFor(files)) {
      if (!LiveFiles.isEquality(delete)) {
        Map<String, RoaringBitmap> listed = listed(delete);
        PathSpellingCheck.checkSpelling(listed.keySet(), indexes.keySet());
        listed.forEach(
            (path, rows) -> {
              Integer index = indexes.get(path);
              if (index != null && snapshot.appliesByPosition(delete, files.get(index))) {
                deleted.get(index).or(rows);
              }
            });
      }
    }
    for (int i = 0; i < files.size(); i++) {
      deleted.get(i).remove(files.get(i).recordCount(), 1L << 32);
    }
    return deleted;
  }

  /** The rows of the data file that these delete files list, whether or not they are live. */
  RoaringBitmap listed(List<DeleteFile> deletes, DataFile file) {
    RoaringBitmap rows = new RoaringBitmap();
    deletes.forEach(
        delete -> rows.or(listed(delete).getOrDefault(file.location(), new RoaringBitmap())));
    rows.remove(file.recordCount(), 1L << 32);
    return rows;
  }

  private Map<String, RoaringBitmap> listed(DeleteFile delete) {
    return read.computeIfAbsent(ApplicableDeletes.id(delete), id -> reader.read(delete));
  }
}
