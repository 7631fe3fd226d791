package io.sinter.actions;

import static org.apache.iceberg.expressions.Expressions.equal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.flink.ExecutionEnvironments;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.actions.RewritePositionDeleteFiles;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class SinterActionsTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(ExecutionEnvironments.embedded(2))
              .setNumberSlotsPerTaskManager(2)
              .build());

  private static final String PARTIAL = "partial-progress.enabled";
  private static final String ONE_AT_A_TIME = "max-concurrent-file-group-rewrites";

  @TempDir Path dir;
  private final SinterActions actions = SinterActions.forPaths().withParallelism(2);
  private TestTable t;

  private static TableBuilder avro() {
    return TestTable.builder().format(FileFormat.AVRO);
  }

  /** Ten rows a commit, half in each region. */
  private void givenRegions(int commits) {
    t = avro().partitioned(spec -> spec.identity("region")).at(dir);
    for (int i = 0; i < commits; i++) {
      t.append(t.rows(10L * i, 10L * i + 10, "v" + i));
    }
  }

  private <R> R execute(Action<?, R> action) {
    List<List<Object>> before = t.head().rows();
    R result = action.execute();
    assertThat(t.head().rows()).isEqualTo(before);
    return result;
  }

  private static Predicate<DataFile> in(String region) {
    return file -> region.equals(file.partition().get(0, String.class));
  }

  private int snapshots() {
    return t.table().history().size();
  }

  private static long bytes(List<DeleteFile> files) {
    return files.stream().mapToLong(DeleteFile::fileSizeInBytes).sum();
  }

  private static List<String> groups(RewritePositionDeleteFiles.Result result) {
    return result.rewriteResults().stream()
        .map(
            group ->
                "%s/%d: %d to %d"
                    .formatted(
                        group.info().partition().get(0, Object.class),
                        group.info().partitionIndex(),
                        group.rewrittenDeleteFilesCount(),
                        group.addedDeleteFilesCount()))
        .toList();
  }

  /** Five delete files on the two data files of "eu", and two on one of "us". */
  private void givenPositionDeletes() {
    givenRegions(2);
    t.deleteByPosition(TestTable.idIn(0, 1, 10));
    t.deleteByPosition(TestTable.idIn(2, 3));
    t.deleteByPosition(TestTable.idIn(4));
    t.deleteByPositionPerPartition(TestTable.idIn(6, 12));
  }

  @Test
  void rewritesPositionDeletesWithIcebergsDefaultsInOneCommit() {
    givenPositionDeletes();
    long before = bytes(t.deleteFiles());
    int snapshots = snapshots();

    var result = execute(actions.rewritePositionDeletes(t.table()).snapshotProperty("job", "7"));

    assertThat(groups(result)).containsExactly("eu/1: 5 to 2");
    assertThat(t.deleteFiles()).hasSize(4).allMatch(ContentFileUtil::isFileScoped);
    assertThat(bytes(t.deleteFiles()))
        .isEqualTo(before - result.rewrittenBytesCount() + result.addedBytesCount());
    assertThat(snapshots()).isEqualTo(snapshots + 1);
    assertThat(t.snapshot().operation()).isEqualTo("replace");
    assertThat(t.snapshot().summary()).containsEntry("job", "7");
    assertThat(actions.rewritePositionDeleteFiles(t.table()).execute().rewriteResults()).isEmpty();
  }

  @Test
  void commitsGroupsInTheJobOrderAndHonoursTheFilter() {
    givenPositionDeletes();
    int snapshots = snapshots();

    var all =
        execute(
            actions
                .rewritePositionDeletes(t.table())
                .option("min-input-files", "2")
                .option("rewrite-job-order", "files-asc")
                .option(PARTIAL, "true")
                .option(ONE_AT_A_TIME, "1"));

    assertThat(groups(all)).containsExactly("us/1: 2 to 1", "eu/1: 5 to 2");
    assertThat(snapshots()).isBetween(snapshots + 1, snapshots + 2);

    var filtered =
        execute(
            actions
                .rewritePositionDeletes(t.table())
                .filter(equal("region", "eu"))
                .option("rewrite-all", "true")
                .option("max-file-group-size-bytes", "1"));

    assertThat(groups(filtered)).containsExactly("eu/1: 1 to 1", "eu/2: 1 to 1");
  }

  @Test
  void turnsPositionFilesIntoVectorsOnceAndDropsThoseThatDangle() {
    givenPositionDeletes();
    t.foreignRewrite(in("us")).commit();
    t.table().updateProperties().set("format-version", "3").commit();
    var action = actions.rewritePositionDeletes(t.table()).option("rewrite-all", "true");

    assertThat(groups(execute(action))).containsExactlyInAnyOrder("eu/1: 5 to 2", "us/1: 2 to 0");

    assertThat(t.deleteFiles()).hasSize(2).allMatch(ContentFileUtil::isDV);
    assertThat(action.execute().rewriteResults()).isEmpty();
  }

  @Test
  void aFailedGroupStopsAllOrWithPartialProgressOnlyItself() throws IOException {
    givenRegions(5);
    DataFile lost = t.dataFiles().stream().filter(in("us")).findAny().get();
    Path away = Files.move(Path.of(lost.location()), dir.resolve("away"));
    Set<String> files = t.filesOnDisk();

    assertThatThrownBy(actions.rewriteDataFiles(t.table())::execute)
        .hasMessageContaining("Cannot read " + lost.location());
    assertThat(t.filesOnDisk()).isEqualTo(files);

    var result = actions.rewriteDataFiles(t.table()).option(PARTIAL, "true").execute();

    assertThat(result.rewriteResults())
        .map(g -> tuple(g.rewrittenDataFilesCount(), g.addedDataFilesCount()))
        .containsExactly(tuple(5, 1));
    assertThat(result.failedDataFilesCount()).isEqualTo(5);
    Files.move(away, Path.of(lost.location()));
    assertThat(t.head().ids()).hasSize(50);
    assertThat(t.dataFiles()).hasSize(6);
  }

  @Test
  void toleratesAsManyFailedCommitsAsItIsToldTo() throws IOException {
    t = avro().partitioned(spec -> spec.identity("id")).at(dir);
    Files.delete(Path.of(t.append(t.rows(0, 4, "v")).get(0).location()));
    var action =
        actions
            .rewriteDataFiles(t.table())
            .option("rewrite-all", "true")
            .option(PARTIAL, "true")
            // The three sound groups then share fewer than three commits.
            .option("min-commit-interval", "1h");

    var result = action.option("partial-progress.max-failed-commits", "1").execute();

    assertThat(result.rewrittenDataFilesCount()).isEqualTo(3);
    assertThat(result.failedDataFilesCount()).isOne();
    assertThatThrownBy(action.option("partial-progress.max-failed-commits", "0")::execute)
        .hasMessageContaining("Cannot read");
  }

  @Test
  void rewritesABranchAndThenRemovesTheDeletesThatDangleThere() {
    givenRegions(2);
    t.deleteByPosition(TestTable.idIn(1));
    t.foreignRewrite(in("us")).commit();
    TestTable main = t;
    long head = main.snapshot().snapshotId();
    main.table().manageSnapshots().createBranch("audit").commit();
    t = main.onBranch("audit");
    t.append(t.rows(20, 22, "audit"));
    var action = actions.rewriteDataFiles(t.table()).option("branch", "audit");

    assertThat(execute(action).removedDeleteFilesCount()).isZero();
    var cleaned = execute(action.option("remove-dangling-deletes", "true"));

    assertThat(cleaned.rewriteResults()).isEmpty();
    assertThat(cleaned.removedDeleteFilesCount()).isOne();
    assertThat(t.deleteFiles()).isEmpty();
    assertThat(execute(action.option("min-input-files", "2")).rewrittenDataFilesCount())
        .isEqualTo(5);
    assertThat(t.dataFiles()).hasSize(2);
    assertThat(main.snapshot().snapshotId()).isEqualTo(head);
    assertRefused(action.option("branch", "audi"), "no branch named 'audi'");
  }

  @Test
  void sortsAndZOrdersDataFilesAndKeepsOldSpecsApart() {
    givenRegions(2);
    t.table().updateSpec().removeField("region").commit();
    t.deleteByPosition(TestTable.idIn(0));
    long bytes = t.dataFiles().stream().mapToLong(DataFile::fileSizeInBytes).sum();
    SortOrder descending = SortOrder.builderFor(t.table().schema()).desc("id").build();

    var sorted =
        execute(actions.rewriteDataFiles(t.table()).sort(descending).option("rewrite-all", "true"));

    assertThat(sorted.rewriteResults()).hasSize(1);
    assertThat(sorted.rewrittenBytesCount()).isEqualTo(bytes);
    assertThat(sorted.addedDataFilesCount()).isEqualTo(2);
    assertThat(sorted.removedDeleteFilesCount()).isOne();
    assertThat(t.head().stored().stream().map(each -> (Long) each.row().get(0)))
        .containsSequence(18L, 16L, 14L, 12L, 10L, 8L, 6L, 4L, 2L);

    var clustered =
        execute(
            actions
                .rewriteDataFiles(t.table())
                .zOrder("id", "value")
                .filter(equal("region", "us"))
                .option("target-file-size-bytes", "64MB")
                .option("rewrite-all", "true"));

    assertThat(clustered.rewrittenDataFilesCount()).isOne();
    assertThat(t.dataFiles()).filteredOn(file -> file.location().contains("zorder")).hasSize(1);
  }

  @Test
  void convertsEqualityDeletesOfTheFilteredPartitions() {
    givenRegions(2);
    t.deleteByEquality(0, 1);
    t.deleteByEquality(10);

    var result =
        execute(actions.convertEqualityDeleteFiles(t.table()).filter(equal("region", "eu")));

    assertThat(result.convertedEqualityDeleteFilesCount()).isEqualTo(2);
    assertThat(result.addedPositionDeleteFilesCount()).isEqualTo(2);
    assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).hasSize(1);
    assertThat(t.dataFiles()).hasSize(4);
  }

  @Test
  void removesDanglingDeletesOfAnUnpartitionedTableThatItFindsInItsCatalog() throws IOException {
    try (SqliteCatalog sqlite = new SqliteCatalog(Files.createDirectory(dir.resolve("lake")));
        SqliteCatalog other = new SqliteCatalog(Files.createDirectory(dir.resolve("other")))) {
      t = avro().in(sqlite.catalog(), "db.t");
      t.append(t.rows(0, 4, "kept"));
      DataFile compacted = t.append(t.rows(4, 8, "compacted")).get(0);
      t.deleteByPosition(TestTable.idIn(0));
      DeleteFile dangling = t.deleteByPosition(TestTable.idIn(4)).get(0);
      t.foreignRewrite(file -> file.location().equals(compacted.location())).commit();
      avro().in(other.catalog(), "db.t");
      Table table = t.table();
      for (SinterActions wrong :
          List.of(actions, SinterActions.forCatalog(other.config().properties()))) {
        assertThatIllegalArgumentException()
            .isThrownBy(wrong.removeDanglingDeleteFiles(table)::execute)
            .withMessageContaining("Cannot find table sinter.db.t with UUID " + table.uuid());
      }
      var action =
          SinterActions.forCatalog(sqlite.config().properties()).removeDanglingDeleteFiles(table);

      assertThat(execute(action).removedDeleteFiles())
          .map(DeleteFile::location)
          .containsExactly(dangling.location());

      assertThat(t.deleteFiles()).hasSize(1);
      assertThat(action.execute().removedDeleteFiles()).isEmpty();
    }
  }

  @Test
  void refusesBadOptionsEvenOnAnEmptyTable() {
    t = avro().at(dir);
    Table table = t.table();
    assertRefused(
        actions.rewritePositionDeletes(table).option("min-input-file", "1"),
        "Did you mean 'min-input-files'?");
    assertRefused(actions.rewritePositionDeletes(table).option(ONE_AT_A_TIME, "0"), ONE_AT_A_TIME);
    assertRefused(actions.rewritePositionDeletes(table).option("rewrite-job-order", "x"), "order");
    assertRefused(actions.rewriteDataFiles(table).option("output-spec-id", "0"), "stay in their");
    assertRefused(actions.rewriteDataFiles(table).sort(), "no sort order");
    assertRefused(actions.rewriteDataFiles(table).zOrder(), "0 columns");

    assertThat(actions.rewriteDataFiles(table).execute().rewriteResults()).isEmpty();
    assertThat(actions.rewritePositionDeletes(table).execute().rewriteResults()).isEmpty();
    assertThat(actions.convertEqualityDeleteFiles(table).execute().addedPositionDeleteFilesCount())
        .isZero();
  }

  private static void assertRefused(Action<?, ?> action, String message) {
    assertThatIllegalArgumentException().isThrownBy(action::execute).withMessageContaining(message);
  }

  @Test
  void rewritesManifestsExpiresSnapshotsAndDeletesOrphans() throws Exception {
    givenRegions(3);
    Table table = t.table();

    var manifests = execute(actions.rewriteManifests(table).snapshotProperty("job", "7"));

    assertThat(manifests.rewrittenManifests()).hasSize(3);
    assertThat(manifests.addedManifests()).hasSize(1);
    assertThat(t.snapshot().summary()).containsEntry("job", "7");

    t.foreignRewrite(in("eu")).commit();
    assertThat(actions.expireSnapshots(table).execute().deletedManifestListsCount()).isZero();
    var expired = actions.expireSnapshots(table).expireOlderThan(Long.MAX_VALUE).execute();

    assertThat(table.snapshots()).hasSize(1);
    assertThat(expired.deletedManifestListsCount()).isEqualTo(4);
    assertThat(expired.deletedDataFilesCount()).isEqualTo(3);

    Path old = Files.writeString(dir.resolve("data/old.avro"), "");
    Path recent = Files.writeString(dir.resolve("data/recent.avro"), "");
    Files.setLastModifiedTime(old, FileTime.fromMillis(1000));
    List<String> offered = new ArrayList<>();
    actions.deleteOrphanFiles(table).deleteWith(offered::add).execute();
    assertThat(old).exists();

    var result = actions.deleteOrphanFiles(table).execute();
    assertThat(result.orphanFileLocations()).hasSize(1).containsExactlyElementsOf(offered);
    // By name, since the interface has it only from Iceberg 1.11 on.
    assertThat(MethodUtils.invokeMethod(result, true, "orphanFilesCount")).isEqualTo(1L);
    assertThat(old).doesNotExist();
    assertThat(recent).exists();
    assertThat(t.head().ids()).hasSize(30);
  }
}
