package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogTables;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileFinding;
import io.sinter.task.Outcome;
import io.sinter.testing.Ballast;
import io.sinter.testing.Compactor;
import io.sinter.testing.RestServer;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A writer on the branch {@code ingest}, and {@code main} published from it. */
class PublishingTest extends Scenario {
  private void givenPublished(TableBuilder table, String... options) {
    given(table, 10);
    t.table().manageSnapshots().createBranch("ingest").commit();
    publishFromIngest(options);
  }

  private void publishFromIngest(String... options) {
    t = t.onBranch("ingest");
    set("branch", "ingest");
    set("publish-to", "main");
    for (int i = 0; i < options.length; i += 2) {
      set(options[i], options[i + 1]);
    }
  }

  private void set(String key, String value) {
    t.table().updateProperties().set("sinter." + key, value).commit();
  }

  private TestTable main() {
    return t.onBranch("main");
  }

  /** Compaction leaves the equality deletes, so that the publication must resolve them. */
  private Compactor publisher() {
    return sinter(
        "equality-delete-file-threshold=99",
        "min-input-files=99",
        "delete-ratio-threshold=1",
        "position-delete-file-threshold=99");
  }

  private void publish() {
    Compactor sinter = publisher();
    assertThat(sinter.run().problem()).isNull();
    assertThat(sinter.leftovers()).isEmpty();
    assertPublished();
    assertThat(main().head().rows()).isEqualTo(t.head().rows());
  }

  private void assertPublished() {
    Snapshot head = main().snapshot();
    long source = Long.parseLong(head.summary().get("sinter.source-snapshot-id"));
    assertThat(main().deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    assertThat(t.isV3() ? main().head().rowsWithLineage() : main().head().rows())
        .isEqualTo(t.isV3() ? t.at(source).rowsWithLineage() : t.at(source).rows());
    assertThat(head.summary())
        .containsEntry("total-data-files", String.valueOf(main().dataFiles().size()))
        .containsEntry("total-delete-files", String.valueOf(main().deleteFiles().size()));
  }

  private static Set<String> locations(List<DataFile> files) {
    return files.stream().map(DataFile::location).collect(Collectors.toSet());
  }

  @ParameterizedTest
  @CsvSource({"2,positions", "3,positions", "2,none", "3,none"})
  void mainFollowsUpsertsWithTheSameFilesAndNoEqualityDelete(int version, String deletes) {
    givenPublished(
        TestTable.builder().version(version).partitioned(spec -> spec.identity("region")),
        "publish-deletes",
        deletes);
    for (int round = 0; round < 3; round++) {
      long before = main().snapshot().snapshotId();
      t.upsert(t.rows(round * 4, round * 4 + 3, "v" + round), "id", "region");
      publish();

      assertThat(main().snapshot().parentId()).isEqualTo(before);
      assertThat(main().snapshot().operation()).isEqualTo(DataOperations.OVERWRITE);
      assertThat(locations(main().dataFiles())).isEqualTo(locations(t.dataFiles()));
      assertThat(main().deleteFiles().isEmpty()).isEqualTo(deletes.equals("none"));
      assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    }
    assertThat(sinter().run().problem()).isNull();
    assertPublished();
    assertThat(sinter().run().commits()).isZero();
  }

  @Test
  void withoutDeleteFilesOnlyTheFilesThatLostARowAreRewritten() {
    givenPublished(avro(2), "publish-deletes", "none");
    List<DataFile> untouched = t.append(t.rows(10, 20, "second"));
    t.deleteByEquality(3);
    publish();

    assertThat(locations(main().dataFiles())).hasSize(2).containsAll(locations(untouched));
    assertThat(main().deleteFiles()).isEmpty();
  }

  @Test
  void aStreamingReaderGetsEachAppendedRowOnceThoughItWasCompactedBeforeItWasPublished() {
    givenPublished(avro(2));
    long start = main().snapshot().snapshotId();
    List<DataFile> appended = new ArrayList<>(t.append(t.rows(10, 20, "a")));
    t.foreignRewrite(file -> true).commit();
    appended.addAll(t.append(t.rows(20, 30, "b")));
    assertThat(sinter().run().problem()).isNull();

    List<DataFile> streamed = new ArrayList<>();
    t.table()
        .newIncrementalAppendScan()
        .fromSnapshotExclusive(start)
        .planFiles()
        .forEach(task -> streamed.add(task.file()));
    assertThat(streamed).hasSize(2);
    assertThat(locations(streamed)).isEqualTo(locations(appended));
    assertThat(main().dataFiles()).hasSize(1);
    assertPublished();
  }

  @Test
  void aMissingTargetIsCreatedAndItsManifestsStayFew() {
    t = avro(3).at(dir);
    publishFromIngest();
    for (int id = 0; id < 20; id++) {
      t.append(t.rows(id, id + 1, "v"));
      publish();
    }
    assertThat(main().snapshot().allManifests(t.table().io())).hasSizeLessThan(10);
  }

  @Test
  void aSmallChangeOfALargeTableCopiesFewEntries() {
    t = avro(2).partitioned(spec -> spec.identity("region")).at(dir);
    set("publish-to", "side");
    TestTable side = t.onBranch("side");
    t.append(List.of(t.row(1L, "eu", "v")));
    Ballast.add(t, "us", 12_000);
    assertThat(publisher().run().problem()).isNull();
    List<ManifestFile> before = side.snapshot().allManifests(t.table().io());
    t.table().newDelete().deleteFromRowFilter(Expressions.equal("region", "eu")).commit();

    assertThat(publisher().run().problem()).isNull();

    List<ManifestFile> written = new ArrayList<>(side.snapshot().allManifests(t.table().io()));
    written.removeAll(before);
    assertThat(side.dataFiles()).hasSize(12_000);
    assertThat(written.stream().mapToInt(ManifestFile::existingFilesCount).sum()).isEqualTo(3999);
  }

  @Test
  @NeedsGuards("foreign-target")
  void anotherWritersCommitOnTheTargetIsNeverOverwritten() {
    givenPublished(avro(2));
    t.deleteByEquality(3);
    Compactor.Work work = publisher().start();
    main().append(t.rows(50, 51, "foreign"));
    long foreign = main().snapshot().snapshotId();

    for (Outcome outcome : List.of(work.commit(), publisher().run())) {
      assertThat(outcome.problem().code()).isEqualTo(Code.PUBLISHING_STOPPED);
      assertThat(outcome.problem().message()).contains("snapshot " + foreign, "never overwrites");
    }
    assertThat(main().snapshot().snapshotId()).isEqualTo(foreign);
    assertThat(work.leftovers()).isEmpty();
  }

  @Test
  @NeedsGuards("never-back")
  void aSecondSinterNeverTakesTheTargetBack() {
    givenPublished(avro(2));
    t.deleteByEquality(3);
    Compactor.Work slow = publisher().start();
    t.append(t.rows(10, 11, "later"));
    publish();
    long published = main().snapshot().snapshotId();

    assertThat(slow.commit().problem()).isNull();
    assertThat(main().snapshot().snapshotId()).isEqualTo(published);
  }

  @Test
  @NeedsGuards("published-files")
  void aFileThatOnlyTheTargetHasIsKept() {
    givenPublished(avro(3));
    t.deleteByEquality(3);
    Compactor.Work work = publisher().start();
    t.deleteByPosition(idIn(5));

    assertThat(work.commit().problem()).isNull();
    assertPublished();
    assertThat(main().head().ids()).contains(5L).doesNotContain(3L);
  }

  @Test
  @NeedsGuards("published-partition-types")
  void aPartitionColumnThatIsWidenedMeanwhileMakesItPlanAgain() {
    Schema narrow =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "day", Types.IntegerType.get()));
    t = avro(2).schema(narrow).partitioned(spec -> spec.identity("day")).at(dir);
    publishFromIngest();
    t.append(List.of(t.row(1L, 7), t.row(2L, 7)));
    t.deleteByEquality(List.of(t.row(1L, 7)), "id", "day");
    Compactor.Work work = publisher().start();
    t.table().updateSchema().updateColumn("day", Types.LongType.get()).commit();

    assertPlansAgain(work, "changed its type");
    assertThat(publisher().run().problem()).isNull();
    assertThat(main().head().ids()).containsExactly(2L);
  }

  @Test
  void aRolledBackSourceIsPublishedOnlyFromItsNextCommit() {
    givenPublished(avro(2));
    long first = t.snapshot().snapshotId();
    t.deleteByEquality(3);
    publish();

    assertThat(Restore.run(target(), String.valueOf(first), null, false).warnings())
        .anyMatch(warning -> warning.contains("never goes back"));
    assertThat(t.snapshot().snapshotId()).isEqualTo(first);
    assertThat(publisher().run().problem().message()).contains("rolled back");
    assertThat(main().head().ids()).doesNotContain(3L);

    t.append(t.rows(10, 11, "next"));
    publish();
    assertThat(main().snapshot().operation()).isEqualTo(DataOperations.OVERWRITE);
    assertThat(main().head().ids()).contains(3L, 10L);
  }

  @Test
  void entriesOfEarlyWritersWithNoFileSequenceNumberArePublished() throws IOException {
    given(avro(2), 10);
    Snapshot first = t.snapshot();
    ManifestWriter<DataFile> writer =
        ManifestFiles.write(
            2, t.table().spec(), t.table().io().newOutputFile(dir + "/early.avro"), null);
    try (writer) {
      writer.existing(t.dataFiles().get(0), first.snapshotId(), first.sequenceNumber(), null);
    }
    t.table()
        .rewriteManifests()
        .deleteManifest(first.dataManifests(t.table().io()).get(0))
        .addManifest(writer.toManifestFile())
        .commit();
    set("publish-to", "side");

    assertThat(sinter().run().problem()).isNull();
    assertThat(t.onBranch("side").head().ids()).hasSize(10);
  }

  @Test
  void anUpgradeGivesBothBranchesTheSameRowIds() {
    givenPublished(avro(2));
    t.deleteByPosition(idIn(3));
    publish();
    upgradeTo(3);
    t.append(t.rows(10, 12, "next"));
    publish();

    assertThat(main().deleteFiles()).singleElement().matches(ContentFileUtil::isDV);
  }

  @Test
  void upkeepChangesTheSourceAndChecksBoth() {
    given(avro(2), 10);
    publishFromIngest();
    Restore.run(target(), "main", null, false);
    t.append(t.rows(10, 20, "second"));
    publish();
    long published = main().snapshot().snapshotId();

    assertThat(DeleteRows.run(target(), "id = 4", false).deletedRows()).isOne();
    assertThat(new ManifestRewrite(target()).run().snapshotId())
        .isEqualTo(t.snapshot().snapshotId());
    assertThat(main().snapshot().snapshotId()).isEqualTo(published);
    publish();
    assertThat(main().head().ids()).hasSize(19).doesNotContain(4L);

    String manifest = main().snapshot().deleteManifests(t.table().io()).get(0).path();
    t.table().io().deleteFile(manifest);
    assertThat(Fsck.run(target(), new Fsck.Options(false, List.of(), false, false)).findings())
        .extracting(FileFinding::file)
        .containsExactly(manifest);
  }

  @Test
  void aVacuumKeepsBothBranchesAndTheHistoryThatTheFirstPublicationFollows() {
    givenPublished(avro(2));
    t.table().updateProperties().set(TableProperties.MAX_REF_AGE_MS, "1").commit();
    Vacuum.Options all = new Vacuum.Options(Duration.ZERO, Duration.ZERO, true, 1000, true, false);
    for (int round = 0; round < 2; round++) {
      for (int id = 0; id < 3; id++) {
        t.upsert(t.rows(id, id + 1, "v" + round), "id");
      }
      Vacuum.run(target(), all);
      publish();
    }
    Vacuum.run(target(), all);

    assertThat(t.table().snapshots()).hasSize(2);
    assertThat(main().head().rows()).hasSize(10).isEqualTo(t.head().rows());
  }

  @Test
  @NeedsGuards("now-published")
  void aCompactionInFlightGivesWayWhenItsBranchBecomesTheTarget() {
    given(avro(2), 10);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    t.table().manageSnapshots().createBranch("ingest").commit();
    publishFromIngest();

    assertPlansAgain(work, "its branch is published to");
    publish();
  }

  @Test
  void bothBranchesHaveTheSameBoundsSoAFilteredScanSkipsTheSameFiles() throws IOException {
    givenPublished(TestTable.builder());
    for (int first = 10; first < 130; first += 10) {
      t.upsert(t.rows(first, first + 10, "v" + first), "id");
      publish();
    }

    assertThat(filesWithId(57, "main")).hasSize(1).isEqualTo(filesWithId(57, "ingest"));
  }

  private List<List<Object>> filesWithId(long id, String branch) throws IOException {
    TableScan scan = t.table().newScan().useRef(branch).includeColumnStats();
    List<List<Object>> files = new ArrayList<>();
    try (var tasks = scan.filter(Expressions.equal("id", id)).planFiles()) {
      for (FileScanTask task : tasks) {
        DataFile file = task.file();
        files.add(
            List.of(
                file.location(),
                new HashMap<>(file.lowerBounds()),
                new HashMap<>(file.upperBounds()),
                new HashMap<>(file.nullValueCounts()),
                file.splitOffsets()));
      }
    }
    return files;
  }

  @Test
  void upkeepNeedsNoTargetFileSize() {
    given(avro(2), 10);
    long first = t.snapshot().snapshotId();
    t.append(t.rows(10, 20, "second"));
    t.table().updateProperties().set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "big").commit();

    assertThat(new ManifestRewrite(target()).run().snapshotId()).isNotNull();
    assertThat(DeleteRows.run(target(), "id = 4", false).deletedRows()).isOne();
    assertThat(Fsck.run(target(), new Fsck.Options(false, List.of(), false, false)).findings())
        .isEmpty();
    Restore.run(target(), String.valueOf(first), null, false);
    Vacuum.run(target(), new Vacuum.Options(Duration.ZERO, Duration.ZERO, true, 1000, true, false));

    assertThat(t.table().snapshots()).hasSize(1);
    assertThat(t.head().ids()).hasSize(10);
    assertThat(sinter().run().problem().message()).contains("'big', not a number of bytes");
  }

  @Test
  void aCommandOnThePublishedBranchIsRefused() {
    givenPublished(avro(2));
    assertThat(sinter("branch=main").run().problem().message()).contains("both name 'main'");
  }

  private RestServer overRest() {
    RestServer server = new RestServer(dir);
    t = avro(2).in(server.backend(), "db.t");
    publishFromIngest();
    t.append(t.rows(0, 10, "first"));
    return server;
  }

  @Test
  @NeedsGuards("absent-parent")
  void overRestTheFirstPublicationNeverSharesASequenceNumber() {
    try (RestServer server = overRest();
        CatalogTables tables = new CatalogTables(server.config())) {
      Compactor sinter = new Compactor(tables, t.name());
      sinter.beforeNextCommit(() -> t.onBranch("other").append(t.rows(1, 2, "v")));
      assertThat(sinter.run().problem()).isNull();

      assertThat(t.table().snapshots())
          .extracting(Snapshot::sequenceNumber)
          .doesNotHaveDuplicates();
      assertPublished();
    }
  }

  @Test
  @NeedsGuards("source-retained")
  void overRestASourceThatExpiresDuringTheCommitIsNotPublished() {
    try (RestServer server = overRest();
        CatalogTables tables = new CatalogTables(server.config())) {
      long source = t.snapshot().snapshotId();
      Compactor sinter = new Compactor(tables, t.name());
      Compactor.Work work = sinter.start();
      t.foreignRewrite(file -> true).commit();
      sinter.beforeNextCommit(() -> t.table().expireSnapshots().expireSnapshotId(source).commit());

      assertPlansAgain(work, "expired");
      assertThat(t.table().refs()).containsOnlyKeys("ingest");
    }
  }

  @Test
  @NeedsGuards("move-source")
  void overRestAWriterThatLosesToAPublicationMayRetry() {
    try (RestServer server = overRest();
        CatalogTables tables = new CatalogTables(server.config())) {
      TableOperations writer = tables.load(t.name()).operations();
      TableMetadata base = writer.current();
      Snapshot staged = tables.load(t.name()).newFastAppend().toBranch("ingest").apply();
      assertThat(new Compactor(tables, t.name()).run().problem()).isNull();

      assertThatThrownBy(
              () ->
                  writer.commit(
                      base,
                      TableMetadata.buildFrom(base).setBranchSnapshot(staged, "ingest").build()))
          .isInstanceOf(CommitFailedException.class)
          .hasMessageContaining("409");
    }
  }
}
