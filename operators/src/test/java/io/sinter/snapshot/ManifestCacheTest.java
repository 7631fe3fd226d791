package io.sinter.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.testing.HookedIO;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestCacheTest {
  @Test
  void afterOneMoreCommitOnlyItsManifestsAreRead(@TempDir Path directory) {
    TestTable table = TestTable.builder().at(directory);
    for (int commit = 0; commit < 3; commit++) {
      table.upsert(table.rows(0, 2, "old"), "id");
    }
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
    assertThat(manifestsReadFor(table, manifests)).hasSize(6);

    table.upsert(table.rows(0, 2, "new"), "id");

    List<String> added =
        table.snapshot().allManifests(table.table().io()).stream()
            .filter(manifest -> manifest.snapshotId() == table.snapshot().snapshotId())
            .map(ManifestFile::path)
            .toList();
    assertThat(manifestsReadFor(table, manifests)).hasSize(2).hasSameElementsAs(added);
  }

  @Test
  void replacedManifestsAreForgottenButThoseOfAnIdleTableAreNot(@TempDir Path directory) {
    TestTable idle = TestTable.builder().at(directory.resolve("idle"));
    TestTable busy = TestTable.builder().at(directory.resolve("busy"));
    idle.append(idle.rows(0, 2, "a"));
    busy.append(busy.rows(0, 2, "a"));
    busy.append(busy.rows(2, 4, "b"));
    Snapshot old = busy.snapshot();
    Instant[] now = {Instant.EPOCH};
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE, () -> now[0]);
    manifestsReadFor(idle, manifests);
    manifestsReadFor(busy, manifests);
    busy.table().rewriteManifests().clusterBy(file -> 0).commit();

    assertThat(manifestsReadFor(busy, manifests)).hasSize(1);
    assertThat(manifestsReadFor(busy, old, manifests)).isEmpty();

    now[0] = now[0].plus(Duration.ofHours(1));
    assertThat(manifestsReadFor(busy, manifests)).isEmpty();
    assertThat(manifestsReadFor(busy, old, manifests)).as("a hit forgets nothing").isEmpty();

    now[0] = now[0].plus(Duration.ofHours(1));
    busy.append(busy.rows(4, 6, "c"));
    assertThat(manifestsReadFor(busy, manifests)).hasSize(1);
    assertThat(manifestsReadFor(busy, old, manifests)).hasSize(2);
    assertThat(manifestsReadFor(idle, manifests)).isEmpty();
  }

  private static Set<String> manifestsReadFor(TestTable table, ManifestCache manifests) {
    return manifestsReadFor(table, table.snapshot(), manifests);
  }

  private static Set<String> manifestsReadFor(
      TestTable table, Snapshot snapshot, ManifestCache manifests) {
    Set<String> read = new HashSet<>();
    TableView view = table.view();
    TableView watched =
        view.with(new HookedIO(view.io(), (access, location) -> read.add(location)));

    assertThat(LiveFiles.at(watched, snapshot, manifests).data())
        .hasSameSizeAs(table.at(snapshot.snapshotId()).tasks());

    read.remove(snapshot.manifestListLocation());
    return read;
  }
}
