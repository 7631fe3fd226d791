package io.sinter.upkeep.fsck;

import static io.sinter.testing.TestTable.idIn;
import static io.sinter.upkeep.UpkeepFixtures.path;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.catalog.TableView;
import io.sinter.format.check.FileFinding;
import io.sinter.format.check.FileFinding.Fault;
import io.sinter.testing.Position;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.Workers;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class FsckTest {
  @TempDir Path directory;

  private static Fsck.Result check(TestTable table, String... files) {
    return Fsck.run(
        UpkeepFixtures.now(table), new Fsck.Options(false, List.of(files), false, false));
  }

  private static Fsck.Result repair(TestTable table, boolean dropDeletes, String... files) {
    return Fsck.run(
        UpkeepFixtures.now(table), new Fsck.Options(true, List.of(files), dropDeletes, false));
  }

  private static DataFile append(TestTable table, long id) {
    return table.append(table.rows(id, id + 1, "v")).get(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void findsBacksUpAndRemovesDamagedDataFiles(int version) throws IOException {
    TestTable table =
        TestTable.builder()
            .version(version)
            .partitioned(spec -> spec.identity("region"))
            .at(directory);
    List<Path> files =
        LongStream.range(1, 7).mapToObj(id -> path(append(table, id).location())).toList();
    assertThat(check(table).describe()).endsWith("checked 6 files, and found nothing wrong");
    Files.delete(files.get(0));
    Files.write(files.get(1), Arrays.copyOf(Files.readAllBytes(files.get(1)), 100));
    Files.write(files.get(2), new byte[(int) Files.size(files.get(2))]);
    Files.copy(files.get(5), files.get(3), StandardCopyOption.REPLACE_EXISTING);
    String named = "file:" + files.get(4);

    assertThat(check(table, named).findings())
        .extracting(
            FileFinding::fault,
            finding -> path(finding.file()),
            FileFinding::partition,
            FileFinding::rowsAtRisk)
        .containsExactlyInAnyOrder(
            tuple(Fault.MISSING, files.get(0), "region=us", 1L),
            tuple(Fault.TRUNCATED, files.get(1), "region=eu", 1L),
            tuple(Fault.OVERWRITTEN, files.get(2), "region=us", 1L),
            tuple(Fault.OVERWRITTEN, files.get(3), "region=eu", 1L),
            tuple(Fault.NAMED, files.get(4), "region=us", 1L));
    Fsck.Result result = repair(table, false, named);

    assertThat(result.remaining()).isEmpty();
    assertThat(table.head().ids()).containsExactly(6L);
    assertThat(table.snapshot().operation()).isNotEqualTo("replace");
    assertThat(repair(table, false, named).snapshotId()).isNull();
    Vacuum.run(
        UpkeepFixtures.after(Duration.ofDays(9), table),
        new Vacuum.Options(null, Duration.ofDays(1), true, 100, false, false));
    assertThat(table.filesOnDisk()).filteredOn(file -> file.startsWith(result.backup())).hasSize(4);
    assertThatThrownBy(() -> check(table, "/no/such.parquet"))
        .hasMessageContaining("Cannot find /no/such.parquet");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void keepsASoundFileWhoseEntryHasTheWrongSize(FileFormat format) throws IOException {
    TestTable table = TestTable.builder().format(format).at(directory);
    DataFile file = table.files().data(table.rows(0, 5, "v")).get(0);
    DataFile understated =
        DataFiles.builder(table.table().spec())
            .copy(file)
            .withFileSizeInBytes(file.fileSizeInBytes() - 10)
            .build();
    table.table().newAppend().appendFile(understated).commit();
    Path cut = path(append(table, 9).location());
    Files.delete(cut.resolveSibling("." + cut.getFileName() + ".crc"));
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), (int) Files.size(cut) - 10));

    Fsck.Result result = repair(table, false);

    assertThat(table.dataFiles()).extracting(DataFile::location).containsExactly(file.location());
    assertThat(result.remaining())
        .extracting(FileFinding::fault)
        .containsExactly(Fault.INCONSISTENT);
    assertThat(result.warnings()).singleElement().asString().contains("--file");
  }

  @Test
  void dropsADeleteFileOnlyWhenToldTo() throws IOException {
    TestTable table = TestTable.builder().at(directory);
    table.append(table.rows(0, 5, "v"));
    table.deleteByPosition(idIn(1));
    Files.delete(path(table.deleteByEquality(2).get(0).location()));

    Fsck.Result refused = repair(table, false);
    assertThat(refused.snapshotId()).isNull();
    assertThat(refused.warnings()).singleElement().asString().contains("--drop-deletes");

    assertThat(repair(table, true).remaining()).isEmpty();
    assertThat(table.head().ids()).containsExactly(0L, 2L, 3L, 4L);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void keepsOneCopyOfWhatIsListedTwiceAndItsRowsStayDeleted(int version) {
    TestTable table = TestTable.builder().version(version).at(directory);
    DataFile file = table.append(table.rows(0, 5, "v")).get(0);
    table.table().newFastAppend().appendFile(file).commit();
    table.append(table.rows(5, 8, "v"));
    table.deletePositions(List.of(new Position(file, 1)));
    table.commit(List.of(), table.deleteByEquality(2, 6));
    append(table, 6);

    Fsck.Result result = repair(table, false);

    assertThat(result.findings())
        .extracting(FileFinding::fault)
        .containsExactly(Fault.LISTED_TWICE, Fault.LISTED_TWICE);
    assertThat(result.remaining()).isEmpty();
    assertThat(table.head().ids()).containsExactly(0L, 3L, 4L, 5L, 6L, 7L);
    assertThat(table.dataFiles()).extracting(DataFile::location).doesNotContain(file.location());
  }

  @Test
  void unitesTwoVectorsOfOneFileThoughScansThrow() {
    TestTable table = TestTable.builder().version(3).at(directory);
    DataFile file = table.append(table.rows(0, 5, "v")).get(0);
    table.deleteByPosition(idIn(1));
    DeleteFile keys = table.deleteByEquality(3).get(0);
    table
        .table()
        .newRewrite()
        .deleteFile(keys)
        .addFile(table.files().vectors(List.of(new Position(file, 3))).get(0))
        .commit();
    assertThatThrownBy(() -> table.head().ids()).hasMessageContaining("multiple DVs");

    Fsck.Result result = repair(table, false);

    assertThat(result.findings())
        .extracting(FileFinding::fault, FileFinding::rowsAtRisk)
        .containsExactly(tuple(Fault.TWO_VECTORS, 5L));
    assertThat(table.head().ids()).containsExactly(0L, 2L, 4L);
  }

  @Test
  void checksEachEntryOfAManifestThatSeveralTasksShare() {
    TestTable table = TestTable.builder().at(directory);
    DataFile real = append(table, 1);
    int count = ProbeTask.FILES_PER_TASK + 2;
    List<String> absent =
        IntStream.range(0, count).mapToObj(i -> directory + "/" + i + ".parquet").toList();
    AppendFiles append = table.table().newFastAppend();
    DataFiles.Builder entry = DataFiles.builder(table.table().spec()).copy(real);
    absent.forEach(location -> append.appendFile(entry.withPath(location).build()));
    append.appendFile(real).commit();

    Fsck.Result result = check(table);

    assertThat(result.checkedFiles()).isEqualTo(count + 2);
    List<String> found = result.findings().stream().map(FileFinding::file).toList();
    assertThat(found.subList(0, count)).isEqualTo(absent);
    assertThat(found.subList(count, found.size())).containsExactly(real.location());
  }

  @Test
  void reportsADeleteThatSpellsItsFileInAnotherWay() {
    TestTable table = TestTable.builder().at(directory);
    DataFile file = table.append(table.rows(0, 5, "v")).get(0);
    DataFile respelled =
        DataFiles.builder(table.table().spec())
            .copy(file)
            .withPath("file:" + path(file.location()))
            .build();
    table.commit(
        List.of(), List.of(table.files().positionDeletes(List.of(new Position(respelled, 1)))));

    assertThat(check(table).findings())
        .singleElement()
        .satisfies(found -> assertThat(found.detail()).contains("which the manifests spell"));
  }

  @Test
  void reportsAVectorThatIsOlderThanItsFile() {
    TestTable table = TestTable.builder().version(3).at(directory);
    DataFile file = table.files().data(table.rows(0, 5, "v")).get(0);
    table.commit(List.of(), table.files().vectors(List.of(new Position(file, 1))));
    table.table().newFastAppend().appendFile(file).commit();

    assertThat(check(table).findings())
        .singleElement()
        .satisfies(found -> assertThat(found.detail()).contains("is older than the file"));
  }

  @Test
  void aRepairKeepsAFileThatOnlyTheWorkersCouldNotSee() {
    TestTable table = TestTable.builder().at(directory);
    File file = path(append(table, 1).location()).toFile();
    File hidden = directory.resolve("hidden").toFile();
    Workers blind =
        new Workers() {
          @Override
          public <R> void run(
              UpkeepTarget target,
              TableView view,
              List<? extends UpkeepTask<R>> tasks,
              ObjIntConsumer<R> results) {
            assertThat(file.renameTo(hidden)).isTrue();
            IN_PROCESS.run(target, view, tasks, results);
            assertThat(hidden.renameTo(file)).isTrue();
          }
        };

    Fsck.Result result =
        Fsck.run(
            UpkeepFixtures.now(table).with(blind), new Fsck.Options(true, List.of(), false, false));

    assertThat(result.findings()).extracting(FileFinding::fault).containsExactly(Fault.MISSING);
    assertThat(result.remaining()).isEmpty();
    assertThat(table.head().ids()).containsExactly(1L);
  }

  @Test
  void reportsAMissingManifestAndCommitsNothing() throws IOException {
    TestTable table = TestTable.builder().at(directory);
    Files.delete(path(append(table, 1).location()));
    table.append(table.rows(2, 5, "v"));
    Files.delete(path(table.snapshot().allManifests(table.table().io()).get(0).path()));

    Fsck.Result result = repair(table, true);

    assertThat(result.remaining())
        .extracting(FileFinding::holds, FileFinding::rowsAtRisk)
        .containsExactly(tuple("metadata", 3L), tuple("data", 1L));
    assertThat(result.snapshotId()).isNull();
  }
}
