package io.sinter.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.HookedIO;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestCacheTest {
  @Test
  void afterOneMoreCommitOnlyItsManifestsAreRead(@TempDir Path directory) {
    TestTable table = TestTable.builder().at(directory);
    for (int commit = 0; commit < 3; commit++) {
      table.upsert(table.rows(0, 2, "old"), "id");
    }
    Manifests manifests = new Manifests(Overlap.NONE);
    assertThat(manifestsReadFor(table, manifests)).hasSize(6);

    table.upsert(table.rows(0, 2, "new"), "id");

    List<String> added =
        table.snapshot().allManifests(table.table().io()).stream()
            .filter(manifest -> manifest.snapshotId() == table.snapshot().snapshotId())
            .map(ManifestFile::path)
            .toList();
    assertThat(manifestsReadFor(table, manifests)).hasSize(2).hasSameElementsAs(added);
  }

  private static Set<String> manifestsReadFor(TestTable table, Manifests manifests) {
    Set<String> read = new HashSet<>();
    TableView view =
        new TableHandle(table.name(), ((HasTableOperations) table.table())::operations).refresh();
    TableView watched =
        view.with(new HookedIO(view.io(), (access, location) -> read.add(location)));

    assertThat(LiveFiles.at(watched, table.snapshot(), manifests).data())
        .hasSameSizeAs(table.dataFiles());

    read.remove(table.snapshot().manifestListLocation());
    return read;
  }
}
