package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.status.TableHealth.State;
import io.sinter.task.Outcome;
import io.sinter.task.SetAsideFile;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.TestTable;
import io.sinter.testing.UnmappedFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that cannot be carried faithfully stops only itself. */
class SetAsideTest extends HookedTable {

  private List<String> deletes(FileContent content) {
    return table.deleteFiles(content).stream().map(DeleteFile::location).toList();
  }

  /** Reading the file fails as the data path does for one that it cannot carry. */
  private void refuse(String file) {
    storage =
        (access, location) -> {
          if (access == Access.READ && location.equals(file)) {
            throw new SinterException(Code.UNSUPPORTED_FILE, "Set aside " + file + ": column id");
          }
        };
  }

  @Test
  void manyFilesCostOneFailedTaskAndNoBackOff() {
    append(5);
    List<DataFile> bad =
        LongStream.range(1000, 1030).mapToObj(id -> UnmappedFiles.write(table, id)).toList();
    table.commit(bad, List.of());
    List<List<Object>> rows = table.head().rows();

    List<Outcome> plans = work();

    assertThat(plans).extracting(plan -> plan.setAside().size()).containsExactly(30, 0);
    assertThat(plans).extracting(Outcome::problem).containsOnlyNulls();
    assertThat(rowsPerFile()).hasSize(32).endsWith(1L, 250L, 250L);
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(stats.setAsideFiles()).isEqualTo(30);
    assertThat(stats.isFailing()).isFalse();
    assertThat(lastError())
        .startsWith("unsupported-file: 30 files are set aside")
        .contains(bad.get(0).location(), "schema.name-mapping.default");
    assertThat(health().state()).isEqualTo(State.DUE);
    assertThat(health().reason()).isEqualTo("30 files set aside");

    Set<String> files = table.filesOnDisk();
    ahead = ahead.plusDays(1);
    assertThat(work()).isEmpty();
    restart();
    assertThat(work()).hasSize(1);
    assertThat(table.filesOnDisk()).as("the error is not written again").isEqualTo(files);

    UnmappedFiles.addNameMapping(table);
    work();
    assertThat(rowsPerFile()).containsExactly(250L, 280L);
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(lastError()).isEqualTo("none");
    assertThat(stats.setAsideFiles()).isZero();
  }

  @Test
  void aWriterThatKeepsAddingSuchFilesDoesNotStopEveryPlan() {
    append(5);

    for (long id = 1000; id < 1003; id++) {
      UnmappedFiles.append(table, id);
      List<Task> tasks = job.decide().tasks();
      job.settle(tasks, InThreadStages.runTasks(handle(), tasks, services));
    }

    assertThat(rowsPerFile()).containsExactly(1L, 1L, 1L, 250L, 250L);
  }

  @Test
  void aLookAtALargePlanChecksOnlySomeFilesAndImportedOnesFirst() {
    String directory = table.table().location() + "/data/";
    DataFile bad = UnmappedFiles.write(table, 1000);
    List<DataFile> files = new ArrayList<>();
    for (int i = 0; i < 2100; i++) {
      String name = "00000-%d-0a1b2c3d-0000.parquet".formatted(i);
      files.add(
          DataFiles.builder(table.table().spec()).copy(bad).withPath(directory + name).build());
    }
    files.add(bad);
    table.commit(files, List.of());
    Set<String> read = ConcurrentHashMap.newKeySet();
    storage = (access, location) -> read.add(location);

    PlanSession.Draft draft = health().draft();

    assertThat(draft.setAside())
        .extracting(each -> each.location())
        .containsExactly(bad.location());
    assertThat(draft.warnings())
        .containsExactly("Checked only 2000 files, so more may be set aside");
    assertThat(read).filteredOn(location -> location.endsWith(".parquet")).hasSize(2000);
  }

  @Test
  void planningOpensNoDataFile() {
    append(5);
    Set<String> read = ConcurrentHashMap.newKeySet();
    storage = (access, location) -> read.add(location);

    assertThat(job.decide().tasks()).hasSize(2);
    assertThat(
            new OnePassDriver(handle(), JobSettings.NONE, CompactionRequest.COMPACT, services, 1)
                .decide()
                .tasks())
        .hasSize(2);
    assertThat(read).isNotEmpty().noneMatch(location -> location.endsWith(".parquet"));
  }

  @Test
  void aFileIsTriedAgainOnlyWhenTheAnswerCouldDifferAndForgottenWhenItLeaves() {
    set("min-input-files", "2");
    append(1);
    String bad = UnmappedFiles.append(table, 1000);
    assertThat(work()).hasSize(1);

    set("priority", "2");
    assertThat(work()).isEmpty();
    table.table().updateSchema().addColumn("more", Types.LongType.get()).commit();
    assertThat(work()).hasSize(1);
    set("drop-unmapped-columns", "true");
    assertThat(work()).hasSize(1);
    assertThat(stats.setAsideFiles()).isOne();

    table.table().newDelete().deleteFile(bad).commit();
    assertThat(work()).isEmpty();
    assertThat(stats.setAsideFiles()).isZero();
    assertThat(lastError()).isEqualTo("none");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "rewrite-data", "rewrite-deletes"})
  void aGlobalEqualityDeleteStaysAndIsNotConvertedAgainAndAgain(String strategy) {
    set("strategy", strategy);
    set("target-file-size-bytes", "600");
    set("equality-delete-file-threshold", "1");
    append(1);
    UnmappedFiles.append(table, 1000, 1002);
    table.table().updateSpec().removeField("region").commit();
    String global = table.deleteByEquality(0, 1, 1000).get(0).location();
    List<List<Object>> rows = table.head().rows();

    work();
    ahead = ahead.plusDays(1);
    assertThat(work()).isEmpty();
    assertThat(deletes(FileContent.EQUALITY_DELETES)).containsExactly(global);
    assertThat(table.head().rows()).hasSize(99).isEqualTo(rows);

    UnmappedFiles.addNameMapping(table);
    work();
    assertThat(deletes(FileContent.EQUALITY_DELETES)).isEmpty();
    assertThat(table.head().rows()).isEqualTo(rows);
  }

  @Test
  void equalityDeletesThatTheFileDoesNotNeedAreStillRetired() {
    append(1);
    table.deleteByEquality(0, 1);
    UnmappedFiles.append(table, 1000, 1002);
    String needed = table.deleteByEquality(2, 1000).get(0).location();
    List<List<Object>> rows = table.head().rows();

    OnePassDriver.Report report = pass("compact", "strategy=rewrite-deletes");

    assertThat(report.problem().code()).isEqualTo(Code.UNSUPPORTED_FILE);
    assertThat(deletes(FileContent.EQUALITY_DELETES)).containsExactly(needed);
    assertThat(table.head().rows()).hasSize(98).isEqualTo(rows);
    assertThat(pass("compact", "strategy=rewrite-deletes").outcome().commits()).isZero();
  }

  @Test
  void itsPositionDeletesAreStillMergedSinceThatDoesNotReadIt() {
    set("strategy", "rewrite-deletes");
    set("equality-delete-file-threshold", "1");
    append(1);
    table.deleteByEquality(0);
    UnmappedFiles.append(table, 1000, 1002, 1004);
    String shared = table.deleteByPositionPerPartition(TestTable.idIn(2, 1000)).get(0).location();
    table.deleteByEquality(1002);
    List<List<Object>> rows = table.head().rows();

    assertThat(work()).extracting(plan -> plan.setAside().size()).containsExactly(1, 0);

    assertThat(deletes(FileContent.POSITION_DELETES)).hasSize(2).doesNotContain(shared);
    assertThat(deletes(FileContent.EQUALITY_DELETES)).hasSize(1);
    assertThat(table.head().rows()).hasSize(99).isEqualTo(rows);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anUnsupportedDeleteFileSetsAsideTheDataFilesUnderItAndNoOthers(boolean equality) {
    set("position-delete-file-threshold", "1");
    append(2);
    String bad =
        (equality
                ? table.deleteByEquality(0)
                : table.deleteByPositionPerPartition(TestTable.idIn(0)))
            .get(0)
            .location();
    append(5);
    List<List<Object>> rows = table.head().rows();
    refuse(bad);

    work();
    ahead = ahead.plusDays(1);

    assertThat(work()).isEmpty();
    assertThat(rowsPerFile()).containsExactly(50L, 50L, 250L, 350L);
    assertThat(table.deleteFiles()).extracting(DeleteFile::location).containsExactly(bad);
    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(lastError()).isEqualTo("unsupported-file: Set aside " + bad + ": column id");
  }

  @Test
  void aSharedPositionFileThatMustStayIsNotMergedAgainAndAgain() {
    set("strategy", "rewrite-deletes");
    set("position-delete-file-threshold", "1");
    append(2);
    String bad = table.deleteByPosition(TestTable.idIn(0)).get(0).location();
    String shared = table.deleteByPositionPerPartition(TestTable.idIn(2, 102)).get(0).location();
    List<Task> tasks = job.decide().tasks();
    assertThat(tasks).extracting(Task::kind).containsExactly(TaskKind.MERGE);
    String basis = SetAsideFile.basis(table.view(), tasks.get(0).plan().policy());
    Problem problem = new Problem(Code.UNSUPPORTED_FILE, bad);
    job.settle(tasks, Outcome.setAside(List.of(SetAsideFile.unsupported(bad, problem, basis))));

    assertThat(work()).isEmpty();
    assertThat(deletes(FileContent.POSITION_DELETES)).containsExactly(bad, shared);
  }

  @ParameterizedTest
  @ValueSource(strings = {"partial-progress.enabled=true", "partial-progress.enabled=false"})
  void aPassDoesTheRestAndThenFails(String option) {
    append(3);
    String bad = UnmappedFiles.append(table, 1000);

    for (String request : List.of("compact", "optimize zorder by (id)")) {
      OnePassDriver.Report report = pass(request, option);

      assertThat(report.outcome().commits()).isPositive();
      assertThat(report.problem().code()).isEqualTo(Code.UNSUPPORTED_FILE);
      assertThat(report.problem().message()).contains(bad);
      assertThat(report.setAside()).extracting(SetAsideFile::location).containsExactly(bad);
      assertThat(rowsPerFile()).containsExactly(1L, 150L, 150L);
    }
  }

  @Test
  void aPassSucceedsIfTheFileWasNotDue() {
    append(2);
    UnmappedFiles.append(table, 1000);
    table.deleteByPosition(TestTable.idIn(0));

    assertThat(pass("purge").problem()).isNull();
    assertThat(pass("compact where region = 'us'").problem()).isNull();
    assertThat(rowsPerFile()).containsExactly(1L, 49L, 50L, 100L);
  }

  @Test
  void aPurgeRequestErasesWhatItCanAndIsNotReportedAsDone() {
    append(2);
    String bad = UnmappedFiles.append(table, 1000, 1002);
    table.deleteByEquality(0, 1, 1000);
    List<List<Object>> rows = table.head().rows();
    List<String> results = new ArrayList<>();

    for (String request : List.of("purge", "purge where region = 'us'", "purge")) {
      set("request.erase", request);
      work();
      ahead = ahead.plusMinutes(1);
      work();
      results.add(lastRequest("result"));
    }

    assertThat(results).containsExactly("failed", "nothing-to-do", "failed");
    assertThat(lastRequest("error")).contains(bad);
    assertThat(rowsPerFile()).containsExactly(2L, 49L, 49L, 50L, 50L);
    assertThat(table.head().rows()).isEqualTo(rows);
  }
}
