package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepTarget;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.io.TempDir;

/** A real table, and Sinter's stages run one step at a time beside its other writers. */
abstract class Scenario {
  static final String REWRITE_ALL = "rewrite-all=true";
  static final String DELETES_ONLY = "strategy=rewrite-deletes";

  @TempDir Path dir;
  TestTable t;

  /** Races turn on metadata alone, so they use the format that is quickest to open. */
  static TableBuilder avro(int version) {
    return TestTable.builder().version(version).format(FileFormat.AVRO);
  }

  /** Creates the table, with the ids from 0 in one file for each partition. */
  void given(TableBuilder table, int rows) {
    t = table.at(dir);
    t.append(t.rows(0, rows, "first"));
  }

  Compactor sinter(String... options) {
    return new Compactor(t, options);
  }

  /** For the commands that run without the stages. */
  UpkeepTarget target() {
    return UpkeepTarget.of(new CatalogTables(new CatalogConfig(Map.of())).handle(t.name()));
  }

  /** Runs Sinter to the end, and checks that it did something and changed no row. */
  Outcome compact(String... options) {
    List<List<Object>> before = rows();
    long start = t.snapshot().snapshotId();
    Outcome outcome = compactUnchecked(options);
    assertThat(rows()).isEqualTo(before);
    assertThat(t.isV3() ? t.at(start).rowsWithLineage() : t.at(start).rows()).isEqualTo(before);
    return outcome;
  }

  /** For tables that Iceberg's reader gets wrong until they are compacted. */
  Outcome compactUnchecked(String... options) {
    Compactor sinter = sinter(options);
    Outcome outcome = sinter.run();
    assertThat(outcome.problem()).isNull();
    assertThat(outcome.commits()).isPositive();
    assertThat(sinter.leftovers()).isEmpty();
    return outcome;
  }

  List<List<Object>> rows() {
    return t.isV3() ? t.head().rowsWithLineage() : t.head().rows();
  }

  /** Commits finished work, which must go through and change no row. */
  Outcome assertCommits(Compactor.Work work) {
    List<List<Object>> before = rows();
    Outcome outcome = work.commit();
    assertThat(rows()).isEqualTo(before);
    assertThat(outcome.problem()).isNull();
    assertThat(outcome.lastReplan()).isNull();
    assertThat(outcome.commits()).isPositive();
    assertThat(work.leftovers()).isEmpty();
    return outcome;
  }

  /** Tries to commit finished work, which must be given up without a trace. */
  void assertPlansAgain(Compactor.Work work, String why) {
    long head = t.snapshot().snapshotId();
    Outcome outcome = work.commit();
    assertThat(t.snapshot().snapshotId()).as("the head").isEqualTo(head);
    assertThat(outcome.problem()).isNull();
    assertThat(outcome.lastReplan()).contains(why);
    assertThat(work.leftovers()).isEmpty();
  }

  void assertIds(long... ids) {
    assertThat(t.head().ids().stream().mapToLong(id -> id).toArray()).containsExactly(ids);
  }

  void upgradeTo(int version) {
    t.table().updateProperties().set("format-version", String.valueOf(version)).commit();
  }
}
