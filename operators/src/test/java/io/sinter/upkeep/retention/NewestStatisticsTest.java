package io.sinter.upkeep.retention;

import static io.sinter.testing.TestTable.idIn;
import static io.sinter.upkeep.UpkeepFixtures.after;
import static io.sinter.upkeep.UpkeepFixtures.path;
import static io.sinter.upkeep.UpkeepFixtures.snapshots;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.options.JobSettings;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericBlobMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.PartitionStatsHandler;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.puffin.Blob;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class NewestStatisticsTest {
  private static final String SKETCH = "apache-datasketches-theta-v1";

  @TempDir Path directory;
  private TestTable table;
  private DataFile small;

  @BeforeEach
  void create() {
    table = TestTable.builder().partitioned(spec -> spec.identity("region")).at(directory);
    small = table.append(table.rows(0, 4, "v")).get(0);
    table.append(table.rows(4, 8, "v"));
  }

  private long head() {
    return table.snapshot().snapshotId();
  }

  private Path analyse(String blobType) throws IOException {
    Snapshot head = table.snapshot();
    Path file = directory.resolve("metadata/" + head.snapshotId() + ".stats");
    PuffinWriter writer = Puffin.write(table.table().io().newOutputFile(file.toString())).build();
    try (writer) {
      writer.add(
          new Blob(
              blobType,
              List.of(3),
              head.snapshotId(),
              head.sequenceNumber(),
              ByteBuffer.allocate(8),
              null,
              Map.of("ndv", "1")));
    }
    table
        .table()
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                head.snapshotId(),
                file.toString(),
                writer.fileSize(),
                writer.footerSize(),
                GenericBlobMetadata.from(writer.writtenBlobsMetadata())))
        .commit();
    return file;
  }

  private Path analysePartitions() throws IOException {
    PartitionStatisticsFile file = PartitionStatsHandler.computeAndWriteStatsFile(table.table());
    table.table().updatePartitionStatistics().setPartitionStatistics(file).commit();
    return path(file.path());
  }

  private void compact() {
    InThreadStages.runRequest(
        UpkeepFixtures.TABLES.handle(table.name()),
        JobSettings.NONE,
        CompactionRequest.COMPACT,
        StageServices.SHARED);
  }

  private Vacuum.Result vacuum(int days, boolean dryRun) {
    return Vacuum.run(
        after(Duration.ofDays(days), table),
        new Vacuum.Options(null, SnapshotExpiry.WRITER_RETENTION, true, 1000, false, dryRun));
  }

  @Test
  void sketchesMoveToTheHeadAndHoldNoOldFile() throws IOException {
    Path superseded = analyse(SKETCH);
    table.upsert(table.rows(0, 2, "new"));
    long analysed = head();
    Path newest = analyse(SKETCH);
    // As Sinter commits a conversion of equality deletes.
    table.table().newDelete().set("sinter.token", "plan.1").commit();
    compact();

    assertThat(vacuum(10, true).files())
        .contains(superseded.toString())
        .doesNotContain(newest.toString());
    assertThat(vacuum(10, false).warnings()).isEmpty();

    assertThat(snapshots(table)).containsExactly(head());
    assertThat(List.of(superseded, path(small.location()))).noneMatch(f -> f.toFile().exists());
    StatisticsFile moved = table.table().statisticsFiles().get(0);
    assertThat(moved.blobMetadata().get(0).sourceSnapshotId()).isEqualTo(analysed);
    assertThat(moved.blobMetadata().get(0).properties()).containsEntry("ndv", "1");

    table.append(table.rows(8, 10, "more"));
    vacuum(400, false);
    assertThat(snapshots(table)).containsExactly(head());
    assertThat(table.table().statisticsFiles())
        .extracting(StatisticsFile::snapshotId, StatisticsFile::path)
        .containsExactly(tuple(head(), newest.toString()));
    assertThat(newest).exists();
  }

  @Test
  void everyBranchAndTagKeepsItsSketches() throws IOException {
    Path file = analyse(SKETCH);
    table.table().manageSnapshots().createBranch("side", head()).commit();
    TestTable side = table.onBranch("side");
    side.append(table.rows(20, 22, "side"));
    table.append(table.rows(8, 10, "tagged"));
    long tagged = head();
    table.table().manageSnapshots().createTag("tag", tagged).commit();
    table.append(table.rows(10, 12, "v"));
    compact();

    vacuum(10, false);

    assertThat(table.table().statisticsFiles())
        .extracting(StatisticsFile::snapshotId)
        .containsExactlyInAnyOrder(head(), tagged, side.snapshot().snapshotId());
    table.table().manageSnapshots().removeBranch("side").removeTag("tag").commit();
    vacuum(10, false);
    assertThat(file).exists();
  }

  @ParameterizedTest
  @ValueSource(strings = {"partition", "table"})
  void otherStatisticsHoldTheirHistoryUntilRowsHaveLongChanged(String kind) throws IOException {
    long analysed = head();
    Path file = kind.equals("table") ? analyse("column-bounds") : analysePartitions();
    compact();

    assertThat(vacuum(400, false).warnings())
        .containsExactly(
            ("Kept the history back to snapshot %d, which has the newest %s statistics. Compute"
                    + " them again to free it")
                .formatted(analysed, kind));
    assertThat(snapshots(table)).containsExactly(analysed, head());

    table.append(table.rows(8, 10, "more"));
    assertThat(vacuum(10, false).expiredSnapshots()).isZero();
    assertThat(file).exists();
    assertThat(vacuum(31, false).expiredSnapshots()).isEqualTo(2);
    assertThat(file).doesNotExist();
    assertThat(path(small.location())).doesNotExist();
  }

  @Test
  void theBoundsOfRemovedFilesAreNotHeldForEver() throws IOException {
    table.table().newDelete().deleteFile(small).commit();
    analysePartitions();
    ManifestRewrite.dropRemovedEntries(UpkeepFixtures.now(table));

    assertThat(vacuum(10, false).warnings()).hasSize(1);
    vacuum(31, false);

    assertThat(snapshots(table)).containsExactly(head());
  }

  @Test
  void newerStatisticsOrANamedExpiryFreeTheHistory() throws IOException {
    analysePartitions();
    compact();
    long analysed = head();
    analysePartitions();
    table.append(table.rows(8, 10, "more"));

    vacuum(10, false);
    assertThat(snapshots(table)).containsExactly(analysed, head());

    new SnapshotExpiry(UpkeepFixtures.now(table)).expire(analysed).run();
    assertThat(snapshots(table)).containsExactly(head());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noStatisticsOutliveADeletedRowOrADroppedColumn(boolean dropsColumn) throws IOException {
    List<Path> erased = List.of(analyse(SKETCH), analysePartitions(), path(small.location()));
    if (dropsColumn) {
      table.table().updateSchema().deleteColumn("value").commit();
    } else {
      table.deleteByPosition(idIn(0, 1));
    }
    compact();

    assertThat(vacuum(10, false).warnings()).isEmpty();

    assertThat(snapshots(table)).containsExactly(head());
    assertThat(erased).noneMatch(file -> file.toFile().exists());
  }

  @Test
  void statisticsComputedBetweenADeleteAndItsPurgeHoldNoDeletedRow() throws IOException {
    table.deleteByPosition(idIn(0, 1));
    Path sketches = analyse(SKETCH);
    analysePartitions();
    compact();

    vacuum(10, false);

    assertThat(snapshots(table)).containsExactly(head());
    assertThat(path(small.location())).doesNotExist();
    assertThat(sketches).exists();
  }
}
