package io.sinter.report;

import io.sinter.catalog.TableView;
import io.sinter.report.ReportData.Counts;
import io.sinter.report.ReportData.Inventory;
import io.sinter.report.ReportData.Part;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ScanTaskUtil;

/** Counts a snapshot's live files by partition. */
final class PartitionFileCounts {
  private PartitionFileCounts() {}

  static Inventory of(TableView table, Snapshot snapshot, ManifestCache manifests) {
    ManifestCache.Entries entries = manifests.read(table, snapshot);
    Map<String, Counts> partitions = new TreeMap<>();
    for (DataFile file : entries.data()) {
      partitions.merge(
          partition(table, file), new Counts(1, file.fileSizeInBytes(), 0, 0, 0), Counts::plus);
    }
    for (DeleteFile file : entries.deletes()) {
      int equality = LiveFiles.isEquality(file) ? 1 : 0;
      Counts one = new Counts(0, 0, 1 - equality, equality, ScanTaskUtil.contentSizeInBytes(file));
      partitions.merge(partition(table, file), one, Counts::plus);
    }
    return new Inventory(
        snapshot.snapshotId(),
        snapshot.timestampMillis(),
        partitions.values().stream().reduce(Counts.NONE, Counts::plus),
        partitions.entrySet().stream()
            .map(each -> new Part(each.getKey(), each.getValue()))
            .toList());
  }

  private static String partition(TableView table, ContentFile<?> file) {
    return table.spec(file).partitionToPath(file.partition());
  }
}
