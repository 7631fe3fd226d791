package io.sinter.commit;

import io.sinter.table.LiveFiles;
import io.sinter.table.Manifests;
import io.sinter.table.TableView;
import org.apache.iceberg.Snapshot;

/** The snapshot that an attempt builds on. */
record Head(TableView table, Snapshot snapshot, Manifests.Entries entries, LiveFiles files) {
  static Head at(TableView table, Snapshot snapshot, Manifests manifests) {
    Manifests.Entries entries = manifests.read(table, snapshot);
    LiveFiles files =
        new LiveFiles(table.metadata().specsById(), entries.data(), entries.deletes());
    return new Head(table, snapshot, entries, files);
  }
}
