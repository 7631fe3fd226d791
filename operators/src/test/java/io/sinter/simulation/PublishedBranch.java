package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.StockReader.Stored;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;

/** What must hold of the branch that a run publishes to, beyond its rows. */
record PublishedBranch(String name, boolean withoutDeletes) {
  static boolean isPublication(Snapshot snapshot) {
    return "publish".equals(snapshot.summary().get("sinter.strategy"));
  }

  static long source(Snapshot publication) {
    return Long.parseLong(publication.summary().get("sinter.source-snapshot-id"));
  }

  static long sourceSequence(Snapshot publication) {
    return Long.parseLong(publication.summary().get("sinter.source-sequence-number"));
  }

  Map<String, String> options() {
    return Map.of("publish-to", name, "publish-deletes", withoutDeletes ? "none" : "positions");
  }

  void check(
      TableMetadata table,
      FileIO store,
      Snapshot publication,
      List<Stored> stored,
      Set<String> parentTags) {
    Snapshot parent =
        publication.parentId() == null ? null : table.snapshot(publication.parentId());
    if (parent != null && isPublication(parent)) {
      assertThat(sourceSequence(publication))
          .as("the source's sequence number")
          .isGreaterThanOrEqualTo(sourceSequence(parent));
    }
    List<DeleteFile> deletes = new ArrayList<>();
    for (ManifestFile manifest : publication.deleteManifests(store)) {
      ManifestFiles.readDeleteManifest(manifest, store, table.specsById()).forEach(deletes::add);
    }
    assertThat(deletes)
        .as("the published deletes")
        .allMatch(file -> !withoutDeletes && file.content() == FileContent.POSITION_DELETES)
        .allMatch(file -> ContentFileUtil.isDV(file) == (publication.firstRowId() != null));
    checkOperation(publication, store, stored, parentTags);
  }

  /** A streaming reader takes the files that an append adds, and passes over a replace. */
  private static void checkOperation(
      Snapshot publication, FileIO store, List<Stored> stored, Set<String> before) {
    Set<String> tags = stored.stream().map(Model::tag).collect(Collectors.toSet());
    Set<String> fresh = new HashSet<>(tags);
    fresh.removeAll(before);
    switch (publication.operation()) {
      case DataOperations.REPLACE -> assertThat(tags).as("the rows of a replace").isEqualTo(before);
      case DataOperations.DELETE -> assertThat(fresh).as("the new rows of a delete").isEmpty();
      case DataOperations.APPEND -> {
        Set<String> added = new HashSet<>();
        publication.addedDataFiles(store).forEach(file -> added.add(file.location()));
        assertThat(tags).as("the rows after an append").containsAll(before);
        assertThat(
                stored.stream()
                    .filter(row -> added.contains(row.position().path()))
                    .map(Model::tag))
            .as("the rows that an append adds")
            .containsExactlyInAnyOrderElementsOf(fresh);
      }
      default -> assertThat(publication.operation()).isEqualTo(DataOperations.OVERWRITE);
    }
  }
}
