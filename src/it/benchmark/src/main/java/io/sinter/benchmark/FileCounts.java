package io.sinter.benchmark;

import java.io.IOException;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;

/** A snapshot's live files by kind. Deletion vectors count as position delete files. */
record FileCounts(long data, long position, long equality) {
  static FileCounts of(Table table, Snapshot snapshot) throws IOException {
    long position = 0;
    long equality = 0;
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (file.content() == FileContent.EQUALITY_DELETES) {
            equality++;
          } else {
            position++;
          }
        }
      }
    }
    return new FileCounts(
        Tables.summary(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP), position, equality);
  }

  @Override
  public String toString() {
    return data + "/" + position + "/" + equality;
  }
}
