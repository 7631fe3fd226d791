package io.sinter.upkeep.vacuum;

import static io.sinter.testing.TestTable.idIn;
import static io.sinter.upkeep.UpkeepFixtures.after;
import static io.sinter.upkeep.UpkeepFixtures.path;
import static io.sinter.upkeep.UpkeepFixtures.snapshots;
import static io.sinter.upkeep.UpkeepFixtures.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.format.OutputFiles;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.HookedOperations;
import io.sinter.testing.TestTable;
import io.sinter.testing.compat.SinkCompat;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileDeleter;
import io.sinter.upkeep.files.FileKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.flink.sink.FlinkManifestUtil;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class VacuumTest {
  private static final Duration LATER = Duration.ofDays(10);
  private static final Duration MUCH_LATER = Duration.ofDays(40);
  private static final String JOB = "0123456789abcdef0123456789abcdef";
  private static final Vacuum.Options DEFAULTS = options(null, false);

  @TempDir Path directory;
  private TestTable table;

  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory.resolve("t"));
  }

  private static Vacuum.Options options(Duration retention, boolean dryRun) {
    return new Vacuum.Options(
        retention, SnapshotExpiry.WRITER_RETENTION, true, 1000, retention != null, dryRun);
  }

  private Vacuum.Result vacuum() {
    return Vacuum.run(after(LATER, table), DEFAULTS);
  }

  private DataFile append(long from) {
    return table.append(table.rows(from, from + 5, "v")).get(0);
  }

  private void compact() {
    table.foreignRewrite(file -> true).commit();
  }

  private long flinkCommit(String job, long from) {
    AppendFiles append =
        table
            .table()
            .newAppend()
            .appendFile(table.files().data(table.rows(from, from + 5, "v")).get(0));
    append.set("flink.job-id", job).set("flink.operator-id", "sink");
    append.set("flink.max-committed-checkpoint-id", String.valueOf(from)).commit();
    return table.snapshot().snapshotId();
  }

  @Test
  void deletesWhatADryRunListsAndNothingTheSecondTime() throws IOException {
    DataFile old = append(0);
    table.upsert(table.rows(3, 8, "new"));
    compact();
    Path stray = write(directory.resolve("t/data/stray.parquet"));
    Path neighbour = write(directory.resolve("t2/data/stray.parquet"));
    var rows = table.head().rows();
    Set<String> before = table.filesOnDisk();

    assertThat(Vacuum.run(after(Duration.ofDays(2), table), DEFAULTS).describe())
        .endsWith("nothing to vacuum");
    Vacuum.Result dry = Vacuum.run(after(LATER, table), options(null, true));
    assertThat(table.filesOnDisk()).isEqualTo(before);
    Vacuum.Result result = vacuum();

    before.removeAll(table.filesOnDisk());
    assertThat(before)
        .containsExactlyInAnyOrderElementsOf(dry.files())
        .contains(old.location(), stray.toString());
    assertThat(result.expiredSnapshots()).isEqualTo(2);
    assertThat(result.orphanFiles()).isEqualTo(1);
    assertThat(result.deletedFiles()).isEqualTo(before.size() - 1);
    assertThat(neighbour).exists();
    assertThat(table.head().rows()).isEqualTo(rows);
    Set<String> after = table.filesOnDisk();
    assertThat(vacuum().describe()).endsWith("nothing to vacuum");
    assertThat(table.filesOnDisk()).isEqualTo(after);
  }

  @Test
  void keepsTheSnapshotThatWasCurrentAtTheCutoff() throws InterruptedException {
    append(0);
    append(5);
    long planned = table.snapshot().snapshotId();
    Thread.sleep(5);
    Instant cutoff = Instant.now();
    compact();
    UpkeepTarget aWeekOn =
        new UpkeepTarget(
            UpkeepFixtures.TABLES.handle(table.name()),
            new ManifestCache(IoParallelism.NONE),
            () -> cutoff.plus(Vacuum.RETENTION),
            Backoff.NONE);

    Vacuum.run(aWeekOn, DEFAULTS);

    assertThat(snapshots(table)).containsExactly(planned, table.snapshot().snapshotId());
    assertThat(table.at(planned).ids()).hasSize(10);
  }

  @Test
  void keepsTagsBranchesAndStagedSnapshotsButNotARefPastItsAge() {
    append(0);
    long aged = table.snapshot().snapshotId();
    append(5);
    long tagged = table.snapshot().snapshotId();
    table
        .table()
        .manageSnapshots()
        .createTag("tag", tagged)
        .createBranch("audit", tagged)
        .createTag("brief", aged)
        .setMaxRefAgeMs("brief", 1000)
        .commit();
    table.onBranch("audit").append(table.rows(20, 22, "audit"));
    DataFile waiting = table.files().data(table.rows(30, 33, "staged")).get(0);
    table.table().newAppend().appendFile(waiting).set("wap.id", "1").stageOnly().commit();
    long staged = snapshots(table).get(3);
    compact();

    Vacuum.Result result = vacuum();

    assertThat(result.removedRefs()).containsExactly("brief");
    assertThat(snapshots(table)).hasSize(4).doesNotContain(aged);
    assertThat(table.at(tagged).ids()).hasSize(10);
    assertThat(table.onBranch("audit").head().ids()).hasSize(12);
    table.table().manageSnapshots().cherrypick(staged).commit();
    assertThat(table.head().ids()).hasSize(13);
    vacuum();
    assertThat(snapshots(table)).doesNotContain(staged);
  }

  @Test
  void keepsAPuffinFileWithALiveVectorAndAFileThatWasAddedAgain() {
    table = TestTable.builder().version(3).at(directory.resolve("v3"));
    append(0);
    append(5);
    DataFile again = append(10);
    List<DeleteFile> shared = table.deleteByPosition(idIn(1, 6));
    assertThat(shared)
        .extracting(DeleteFile::location)
        .hasSize(2)
        .containsOnly(shared.get(0).location());
    table.deleteByPosition(idIn(2));
    table.table().newDelete().deleteFile(again).commit();
    table.table().newAppend().appendFile(again).commit();
    append(15);
    var rows = table.head().rows();

    assertThat(vacuum().expiredSnapshots()).isEqualTo(7);

    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @Test
  void expiringOnlyTheMiddleSnapshotLeavesTheFirstReadable() {
    DataFile file = append(0);
    long first = table.snapshot().snapshotId();
    table.table().newDelete().deleteFile(file).commit();
    long middle = table.snapshot().snapshotId();
    append(5);
    List<String> deleted = new ArrayList<>();

    SnapshotExpiry.Result result =
        new SnapshotExpiry(UpkeepFixtures.now(table))
            .expire(middle)
            .deleteWith(new FileDeleter(deleted::add, null))
            .run();

    assertThat(result.snapshots()).containsExactly(middle);
    assertThat(deleted)
        .hasSize(result.count(FileKind.MANIFEST) + 1)
        .allMatch(each -> Files.exists(path(each)));
    assertThat(table.at(first).ids()).hasSize(5);
    assertThatThrownBy(
            () ->
                new SnapshotExpiry(UpkeepFixtures.now(table))
                    .expire(table.snapshot().snapshotId())
                    .run())
        .hasMessageContaining("it is what 'main' points at");
  }

  @Test
  void keepsTheChainToEachFlinkWriterUntilItCountsAsRetired() {
    flinkCommit(JOB, 10);
    long stopped = flinkCommit(JOB, 15);
    flinkCommit("another", 0);
    flinkCommit("another", 5);
    compact();

    Vacuum.Result result = vacuum();

    assertThat(SnapshotUtil.currentAncestorIds(table.table())).hasSize(4).endsWith(stopped);
    assertThat(result.warnings()).anyMatch(warning -> warning.contains("Flink job " + JOB));
    Vacuum.run(after(MUCH_LATER, table), DEFAULTS);
    assertThat(snapshots(table)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t/metadata", "elsewhere"})
  void keepsWhatAPendingFlinkCheckpointLists(String folder) throws IOException {
    append(0);
    table
        .table()
        .updateProperties()
        .set("flink.manifests.location", directory.resolve(folder).toString())
        .commit();
    List<Record> rows = table.rows(3, 8, "pending");
    DataFile data = table.files().data(rows).get(0);
    DeleteFile keys = table.files().equalityDeletes(rows, "id").get(0);
    var names =
        FlinkManifestUtil.createOutputFileFactory(
            table::table, table.table().properties(), JOB, JOB, 0, 0);
    SinkCompat.writePending(
        table.table(),
        () -> names.create(7),
        WriteResult.builder().addDataFiles(data).addDeleteFiles(keys).build());

    assertThat(vacuum().orphanFiles()).isZero();

    assertThat(Vacuum.run(after(MUCH_LATER, table), options(null, true)).files())
        .contains(data.location(), keys.location());
    table.commit(List.of(data), List.of(keys));
    assertThat(table.head().ids()).hasSize(8);
  }

  @Test
  void evenAForcedRunSparesARunningCompactionAndACommitUnderWay() throws IOException {
    append(0);
    Path output =
        write(
            path(
                new OutputFiles(UpkeepFixtures.now(table).table().refresh(), "plan")
                    .beside(append(5), FileFormat.PARQUET)
                    .location()));
    Path list = write(directory.resolve("t/metadata/snap-1-1-a.avro"));
    Path stray = write(directory.resolve("t/data/stray.parquet"));

    Vacuum.run(after(Duration.ofSeconds(1), table), options(Duration.ZERO, false));

    assertThat(stray).doesNotExist();
    assertThat(List.of(output, list)).allMatch(Files::exists);
    assertThat(vacuum().orphanFiles()).isEqualTo(2);
    assertThatThrownBy(() -> new Vacuum.Options(Duration.ofHours(1), LATER, true, 1, false, false))
        .hasMessageContaining("--force");
  }

  @Test
  void keepsLiveStatisticsAndFilesOutsideTheTable() throws IOException {
    DataFile imported =
        TestTable.builder()
            .at(directory.resolve("theirs"))
            .files()
            .data(table.rows(0, 5, "v"))
            .get(0);
    table.table().newAppend().appendFile(imported).commit();
    Path stale = statistics("stale");
    compact();
    Path live = statistics("live");
    Path linked = write(directory.resolve("linked/file"));
    Files.createSymbolicLink(directory.resolve("t/link"), linked.getParent());

    Vacuum.Result result = vacuum();

    assertThat(stale).doesNotExist();
    assertThat(List.of(live, linked, path(imported.location()))).allMatch(Files::exists);
    assertThat(result.warnings()).singleElement().asString().contains(imported.location());
  }

  private Path statistics(String name) throws IOException {
    Path file = write(directory.resolve("t/metadata/" + name + ".stats"));
    table
        .table()
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.snapshot().snapshotId(), file.toString(), 5, 1, List.of()))
        .commit();
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"file:%s/t/data/%s", "file://%s//t/./data/%s", "%s/link/data/%s"})
  void knowsALiveFileUnderAnotherSpelling(String spelling) throws IOException {
    Files.createSymbolicLink(directory.resolve("link"), directory.resolve("t"));
    DataFile file = append(0);
    table.table().newDelete().deleteFile(file).commit();
    String other = spelling.formatted(directory, path(file.location()).getFileName());
    table
        .table()
        .newAppend()
        .appendFile(DataFiles.builder(table.table().spec()).copy(file).withPath(other).build())
        .commit();

    assertThat(vacuum().expiredSnapshots()).isEqualTo(2);

    assertThat(table.head().ids()).hasSize(5);
  }

  @Test
  void keepsPartitionsWithEscapesInTheirPaths() {
    table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .at(directory.resolve("odd"));
    table.append(List.of(table.row(1L, "50% a+b/c"), table.row(2L, "%25"), table.row(3L, "_é")));

    assertThat(vacuum().describe()).endsWith("nothing to vacuum");
  }

  @Test
  void refusesBeforeChangingAnything() throws IOException {
    append(0);
    append(5);
    compact();
    assertRefused(
        "max-deletes is 1",
        () ->
            Vacuum.run(
                after(LATER, table), new Vacuum.Options(null, LATER, true, 1, false, false)));

    table.table().updateProperties().set("gc.enabled", "false").commit();
    assertRefused("gc.enabled=false", this::vacuum);
    table.table().updateProperties().remove("gc.enabled").commit();

    Path otherTableFile = directory.resolve("t/metadata/00000-a.metadata.json");
    Files.writeString(
        otherTableFile,
        TableMetadataParser.toJson(TestTable.builder().metadata(table.name().text())));
    assertRefused("belongs to another table", this::vacuum);
    Files.delete(otherTableFile);

    TestTable.builder().at(directory.resolve("t/nested"));
    assertRefused("belongs to another table", this::vacuum);
  }

  @Test
  void refusesACopy() throws IOException {
    append(0);
    FileUtils.copyDirectory(directory.resolve("t").toFile(), directory.resolve("copy").toFile());
    UpkeepTarget copy =
        UpkeepFixtures.target(
            LATER, UpkeepFixtures.TABLES.handle(new TableName(directory + "/copy")));
    assertRefused("A copied table", () -> Vacuum.run(copy, DEFAULTS));
  }

  @Test
  void refusesWhenLiveMetadataIsCutShortButNotWhenExpiredMetadataIsGone() throws IOException {
    append(0);
    String expired = table.snapshot().manifestListLocation();
    append(5);
    Files.delete(path(expired));
    String manifest = table.snapshot().allManifests(table.table().io()).get(0).path();
    for (Path file : List.of(path(table.snapshot().manifestListLocation()), path(manifest))) {
      byte[] whole = Files.readAllBytes(file);
      Files.delete(file.resolveSibling("." + file.getFileName() + ".crc"));
      Files.write(file, Arrays.copyOf(whole, whole.length - 30));
      assertRefused("Cannot tell which files are in use", this::vacuum);
      Files.write(file, whole);
    }

    assertThat(vacuum().expiredSnapshots()).isEqualTo(1);
    assertThat(table.head().ids()).hasSize(10);
  }

  private void assertRefused(String message, Runnable vacuum) {
    Set<String> before = table.filesOnDisk();
    assertThatThrownBy(vacuum::run)
        .isInstanceOf(SinterException.class)
        .hasMessageContaining(message);
    assertThat(table.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void aTagMadeDuringTheCommitKeepsItsFiles() {
    append(0);
    long first = table.snapshot().snapshotId();
    append(5);
    compact();

    Vacuum.run(
        UpkeepFixtures.racing(
            LATER, table, () -> table.table().manageSnapshots().createTag("late", first).commit()),
        DEFAULTS);

    assertThat(snapshots(table)).hasSize(2);
    assertThat(table.at(first).ids()).hasSize(5);
  }

  @Test
  void deletesNothingWhileItsCommitIsInDoubtOrOnceCollectionIsSwitchedOff() {
    append(0);
    compact();
    HookedOperations.Hook silent =
        (updated, swap) -> {
          throw new CommitStateUnknownException(new IOException("No reply"));
        };
    assertRefused(
        "Cannot tell whether",
        () -> Vacuum.run(UpkeepFixtures.hooked(LATER, table, silent), DEFAULTS));

    Set<String> before = table.filesOnDisk();
    HookedOperations.Hook switchedOff =
        (updated, swap) -> {
          swap.run();
          table.table().updateProperties().set("gc.enabled", "false").commit();
        };
    assertThatThrownBy(() -> Vacuum.run(UpkeepFixtures.hooked(LATER, table, switchedOff), DEFAULTS))
        .hasMessageContaining("gc.enabled");
    assertThat(table.filesOnDisk()).containsAll(before);
  }

  @Test
  void cleansSpecsButKeepsTheSchemasThatAnEqualityDeleteMayNeed() {
    append(0);
    table.table().updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
    table.table().updateSpec().addField("region").commit();
    table.table().updateSpec().addField("id").commit();
    table.upsert(table.rows(0, 1, "new"));

    new SnapshotExpiry(after(LATER, table)).cleanMetadata(true).run();

    assertThat(table.table().specs()).containsOnlyKeys(0, 2);
    assertThat(table.table().schemas()).hasSize(2);
  }
}
