package io.sinter.commit.publish;

import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.IndexedFile;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.SnapshotSummary;

/** Counts files as a snapshot's summary does, without needing their entries. */
final class FileTotals {
  private long dataFiles;
  private long deleteFiles;
  private long records;
  private long positions;
  private long equalities;
  private long bytes;

  void add(ContentFile<?> file) {
    add(
        file.content(),
        file.recordCount(),
        file instanceof DeleteFile delete
            ? ApplicableDeletes.bytes(delete)
            : file.fileSizeInBytes());
  }

  /** One that is published, and so no equality delete. */
  void add(IndexedFile file) {
    add(file.isData() ? FileContent.DATA : FileContent.POSITION_DELETES, file.rows(), file.bytes());
  }

  private void add(FileContent content, long rows, long size) {
    bytes += size;
    dataFiles += content == FileContent.DATA ? 1 : 0;
    deleteFiles += content == FileContent.DATA ? 0 : 1;
    records += content == FileContent.DATA ? rows : 0;
    positions += content == FileContent.POSITION_DELETES ? rows : 0;
    equalities += content == FileContent.EQUALITY_DELETES ? rows : 0;
  }

  long dataFiles() {
    return dataFiles;
  }

  long deleteFiles() {
    return deleteFiles;
  }

  static Map<String, String> summary(FileTotals added, FileTotals removed, FileTotals total) {
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put(SnapshotSummary.ADDED_FILES_PROP, added.dataFiles);
    counts.put(SnapshotSummary.ADDED_DELETE_FILES_PROP, added.deleteFiles);
    counts.put(SnapshotSummary.ADDED_RECORDS_PROP, added.records);
    counts.put(SnapshotSummary.ADDED_POS_DELETES_PROP, added.positions);
    counts.put(SnapshotSummary.ADDED_FILE_SIZE_PROP, added.bytes);
    counts.put(SnapshotSummary.DELETED_FILES_PROP, removed.dataFiles);
    counts.put(SnapshotSummary.REMOVED_DELETE_FILES_PROP, removed.deleteFiles);
    counts.put(SnapshotSummary.DELETED_RECORDS_PROP, removed.records);
    counts.put(SnapshotSummary.REMOVED_POS_DELETES_PROP, removed.positions);
    counts.put(SnapshotSummary.REMOVED_EQ_DELETES_PROP, removed.equalities);
    counts.put(SnapshotSummary.REMOVED_FILE_SIZE_PROP, removed.bytes);
    counts.values().removeIf(count -> count == 0);
    counts.put(SnapshotSummary.TOTAL_DATA_FILES_PROP, total.dataFiles);
    counts.put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, total.deleteFiles);
    counts.put(SnapshotSummary.TOTAL_RECORDS_PROP, total.records);
    counts.put(SnapshotSummary.TOTAL_POS_DELETES_PROP, total.positions);
    counts.put(SnapshotSummary.TOTAL_EQ_DELETES_PROP, total.equalities);
    counts.put(SnapshotSummary.TOTAL_FILE_SIZE_PROP, total.bytes);
    Map<String, String> summary = new LinkedHashMap<>();
    counts.forEach((key, count) -> summary.put(key, count.toString()));
    return summary;
  }
}
