package io.sinter.delta;

import static io.sinter.testing.DeltaTestTable.BY_NAME;
import static io.sinter.testing.DeltaTestTable.CHANGE_FEED;
import static io.sinter.testing.DeltaTestTable.COMMIT_TIMESTAMPS;
import static io.sinter.testing.DeltaTestTable.PARTITIONED;
import static io.sinter.testing.DeltaTestTable.ROW_TRACKING;
import static io.sinter.testing.DeltaTestTable.V2_CHECKPOINTS;
import static io.sinter.testing.DeltaTestTable.VECTORS;
import static io.sinter.testing.DeltaTestTable.action;
import static io.sinter.testing.DeltaTestTable.domain;
import static io.sinter.testing.DeltaTestTable.parse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.delta.kernel.TableManager;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.sinter.testing.DeltaTestTable.Placed;
import io.sinter.testing.DeltaTestTable.Row;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Delete, restore, checkpoint, vacuum and fsck on a Delta table. */
class DeltaUpkeepTest extends OnDeltaTable {
  @ParameterizedTest
  @ValueSource(strings = {VECTORS, CHANGE_FEED, "a=b"})
  void deleteRemovesExactlyTheMatchingRows(String feature) {
    create(feature, PARTITIONED, BY_NAME, ROW_TRACKING);
    List<Placed> kept = new ArrayList<>(table.placed(table.version()));
    kept.removeIf(each -> each.row().id() >= 18);

    DeleteRows.Result result = DeleteRows.run(target(), "id >= 18 AND region = 'eu'", false);

    assertThat(List.of(result.deletedRows(), result.snapshotId()))
        .containsExactly(12L, table.version());
    assertThat(table.placed(table.version()))
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("path", "position")
        .isEqualTo(kept);
    assertThat(last("remove")).hasSize(2).allMatch(file -> file.get("dataChange").asBoolean());
    assertThat(last("add"))
        .singleElement()
        .matches(add -> add.has("deletionVector") == feature.equals(VECTORS));
    assertThat(
            last("cdc").stream()
                .flatMap(file -> table.files().read(file.get("path").asText()).stream()))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(feature.equals(CHANGE_FEED) ? 18 : 30, 30)
                .mapToObj(
                    id ->
                        Map.<String, Object>of(
                            "col-id", id, "col-value", "v" + id, "_change_type", "delete"))
                .toList());
  }

  @Test
  void aSecondDeleteKeepsTheRowsOfTheFirstDeleted() {
    create(VECTORS);
    table.delete(Set.of(1L, 11L), false);
    DeleteRows.run(target(), "id = 2", false);
    table.setProperty("delta.enableDeletionVectors", "false");
    DeleteRows.run(target(), "id IN (3, 12)", false);
    assertThat(ids()).hasSize(25).doesNotContain(1L, 2L, 3L, 11L, 12L);
  }

  @Test
  void restoreBringsBackRowsAndSchemaAndKeepsSintersProperties() throws Exception {
    create(VECTORS, COMMIT_TIMESTAMPS);
    long version = table.delete(Set.of(1L), false);
    Instant then = Instant.ofEpochMilli(table.state().timestamp());
    String schema = table.state().metadata().get("schemaString").asText();
    table.delete(Set.of(2L), true);
    addColumn("more", "long");
    table.setProperty("delta.constraints.small", "more < 5");
    table.setProperty("sinter.priority", "2");
    run("optimize");

    assertThat(
            Restore.run(target(Duration.ofMinutes(1)), null, then.toString(), false).snapshotId())
        .isEqualTo(version);

    assertThat(table.rows()).isEqualTo(table.rows(version));
    assertThat(table.state().metadata().get("schemaString").asText()).isEqualTo(schema);
    assertThat(table.state().metadata().get("configuration").toString())
        .contains("sinter.priority")
        .doesNotContain("constraints");
    long restored = table.version();
    assertThat(Restore.run(target(), String.valueOf(version), null, false).describe())
        .contains("already at");
    assertThat(table.version()).isEqualTo(restored);
    assertThatThrownBy(() -> Restore.run(target(), "99", null, false))
        .hasMessageContaining("no version '99'");
  }

  @ParameterizedTest
  @ValueSource(strings = {V2_CHECKPOINTS, "a=b"})
  void aCheckpointHasAllThatTheCommitsSaid(String feature) throws IOException {
    create(feature, VECTORS, PARTITIONED);
    table.append(null, 30, 31);
    table.commit(
        action("txn", parse("{\"appId\":\"stream\",\"version\":7}")),
        domain("com.example", "{}"),
        action(
            "add",
            table.write(List.of(new Row(40, "us", "v"))).put("clusteringProvider", "liquid")));
    long head = table.delete(Set.of(1L), false);

    assertThat(new ManifestRewrite(target()).run().describe())
        .endsWith("wrote a checkpoint of version " + head);
    assertThat(new ManifestRewrite(target()).run().describe()).contains("already has");

    for (long version = 0; version < head; version++) {
      Files.delete(table.commitFile(version));
    }
    Engine engine = DefaultEngine.create(new Configuration());
    SnapshotImpl read =
        (SnapshotImpl) TableManager.loadSnapshot(table.root().toString()).build(engine);
    assertThat(read.getLatestTransactionVersion(engine, "stream")).contains(7L);
    assertThat(read.getDomainMetadata("com.example")).contains("{}");
    assertThat(table.root().resolve("_delta_log/_sidecars").toFile().exists())
        .isEqualTo(feature.equals(V2_CHECKPOINTS));
    assertThat(
            handle()
                .refresh()
                .delta()
                .files()
                .map(file -> parse(file.add().fields().put("dataChange", true).toString())))
        .containsExactlyInAnyOrderElementsOf(table.state().adds().values());
    List<Row> before = table.rows();
    run("optimize");
    assertThat(table.rows()).isEqualTo(before);
  }

  private Vacuum.Result vacuum(Duration ahead, Duration retention) {
    return Vacuum.run(
        target(ahead), new Vacuum.Options(retention, Duration.ofDays(30), true, 100, false, false));
  }

  private Path plant(String name) throws IOException {
    Path file = table.root().resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "x");
  }

  @Test
  void vacuumDeletesOnlyWhatNoRetainedVersionNeeds() throws IOException {
    create(VECTORS);
    long before = table.delete(Set.of(1L, 11L), false);
    run("optimize");
    table.delete(Set.of(2L), false);
    Path orphan = plant("region=eu/lost.parquet");
    List<Path> others =
        List.of(
            plant("exports/keep.parquet"), plant("_checkpoint/state.parquet"), plant("notes.txt"));

    assertThat(vacuum(Duration.ofDays(6), null).describe()).endsWith("nothing to vacuum");
    assertThat(table.rows(before)).hasSize(28);
    Vacuum.Result result = vacuum(Duration.ofDays(8), null);

    assertThat(List.of(result.deletedFiles(), result.orphanFiles(), result.otherFiles()))
        .containsExactly(4, 1, 3);
    assertThat(stored()).containsAll(others).doesNotContain(orphan).hasSize(5);
    assertThat(ids()).hasSize(27);
    assertThatThrownBy(() -> Restore.run(target(), String.valueOf(before), null, false))
        .hasMessageContaining("it lacks 4 files");
  }

  @Test
  void aLongRetentionOutlastsTheTombstones() {
    create("delta.deletedFileRetentionDuration=interval 1 day 12 hours");
    run("optimize");
    new ManifestRewrite(target(Duration.ofDays(2))).run();

    assertThat(vacuum(Duration.ofDays(20), Duration.ofDays(30)).describe())
        .endsWith("nothing to vacuum");
    assertThat(vacuum(Duration.ofDays(31), Duration.ofDays(30)).orphanFiles()).isEqualTo(3);
  }

  @Test
  void vacuumRefusesADirectoryThatAnotherTableShares() throws IOException {
    create();
    plant("k=v/_delta_log/00000000000000000000.json");
    assertThatThrownBy(() -> vacuum(Duration.ofDays(8), null))
        .hasMessageContaining("belongs to another table");
    table.setProperty("gc.enabled", "false");
    assertThatThrownBy(() -> vacuum(Duration.ofDays(8), null))
        .hasMessageContaining("gc.enabled=false");
  }

  @Test
  void fsckRemovesLostFilesAndLostVectorsOnlyIfAsked() throws IOException {
    create(VECTORS);
    table.delete(Set.of(1L, 21L), false);
    table.delete(Set.of(11L), true);
    assertThat(Fsck.run(target(), new Fsck.Options(true, List.of(), false, false)).findings())
        .isEmpty();
    List<Placed> rows = table.placed(table.version());
    Files.delete(table.files().resolve(rows.get(0).path()));
    Files.delete(table.files().vectorFile(table.state().adds().get(rows.get(0).path())));

    assertThat(Fsck.run(target(), new Fsck.Options(true, List.of(), false, false)).remaining())
        .hasSize(1);
    assertThat(last("commitInfo").get(0).get("operation").asText()).isEqualTo("FSCK");
    assertThat(Fsck.run(target(), new Fsck.Options(true, List.of(), true, false)).remaining())
        .isEmpty();

    assertThat(ids()).hasSize(19).contains(21L).doesNotContain(0L, 11L);
  }
}
