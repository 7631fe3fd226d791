package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.disk.KeyCache;
import io.sinter.disk.KeySpace;
import io.sinter.io.IoParallelism;
import io.sinter.rewrite.Rewriter;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Outcome;
import io.sinter.task.RowOrdering;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO;
import io.sinter.testing.Position;
import io.sinter.testing.StockReader;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Comparators;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortTest extends Scenario {
  private static final String Z_ORDER = "optimize zorder by (id, value)";

  /** Runs a request, which must change no row, and again, when it must change nothing. */
  private void optimize(String request, String... options) {
    List<List<Object>> before = rows();
    Compactor sinter = sinter(options).asked(request);
    Outcome outcome = sinter.run();
    assertThat(outcome.problem()).isNull();
    assertThat(outcome.commits()).isPositive();
    assertThat(sinter.leftovers()).isEmpty();
    assertThat(rows()).isEqualTo(before);
    assertThat(sinter(options).asked(request).run()).isEqualTo(Outcome.NONE);
  }

  private List<Record> asStored() {
    return t.head().stored().stream().map(StockReader.Stored::row).toList();
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, 3", "AVRO, 3", "ORC, 2"})
  void carriesEveryTypeAndRowLineage(FileFormat format, int version) {
    List<EveryType> columns = new ArrayList<>(EveryType.primitives(version));
    columns.addAll(EveryType.nested());
    Schema schema = EveryType.schema(columns);
    t = TestTable.builder().version(version).format(format).schema(schema).at(dir);
    for (int from : List.of(0, 6)) {
      t.append(
          LongStream.range(from, from + 6)
              .mapToObj(id -> EveryType.row(t.table().schema(), columns, id))
              .toList());
    }
    t.deleteByPosition(TestTable.idIn(1));

    optimize("optimize zorder by (TEXT, point.at, `huge`, guid, code, instant, flag)");

    assertThat(t.dataFiles()).hasSize(1);
    assertThat(t.deleteFiles()).isEmpty();
  }

  @Test
  void eachTypeSortsInItsOwnOrder() {
    List<EveryType> columns = EveryType.primitives(3);
    t = avro(3).schema(EveryType.schema(columns)).at(dir);
    t.append(
        LongStream.range(0, 4)
            .mapToObj(i -> EveryType.row(t.table().schema(), columns, i))
            .toList());

    for (EveryType column : columns) {
      t.table().replaceSortOrder().desc(column.name(), NullOrder.NULLS_FIRST).commit();
      assertThat(sinter().asked("optimize sort").run().commits()).isOne();

      assertThat(asStored().stream().map(row -> row.getField(column.name())).toList())
          .as(column.name())
          .isSortedAccordingTo(Comparator.nullsFirst(SortTest::descending));
    }
  }

  @SuppressWarnings("unchecked")
  private static int descending(Object first, Object second) {
    if (first instanceof byte[] bytes) {
      return descending(ByteBuffer.wrap(bytes), ByteBuffer.wrap((byte[]) second));
    } else if (first instanceof ByteBuffer bytes) {
      return Comparators.unsignedBytes().compare((ByteBuffer) second, bytes);
    } else if (first instanceof UUID) {
      return second.toString().compareTo(first.toString());
    }
    return ((Comparable<Object>) second).compareTo(first);
  }

  @Test
  void sortsByTransformsAndLaterFieldsAndSaysSoInTheManifest() {
    t = avro(2).at(dir);
    t.append(List.of(t.row(25L, "", "a"), t.row(3L, "", null), t.row(21L, "", "ab")));
    t.append(List.of(t.row(-1L, "", "z"), t.row(7L, "", "b"), t.row(29L, "", "")));
    t.table().replaceSortOrder().asc(Expressions.truncate("id", 10)).desc("value").commit();

    optimize("optimize sort");

    assertThat(asStored()).map(row -> row.get(0)).containsExactly(-1L, 7L, 3L, 21L, 25L, 29L);
    assertThat(t.dataFiles()).map(DataFile::sortOrderId).containsExactly(1);
  }

  @Test
  void aZOrderThatSpillsLetsAQueryOnEitherColumnSkipMostFiles() {
    t = TestTable.builder().at(dir);
    List<Record> grid = new ArrayList<>();
    for (int i = 0; i < 200 * 200; i++) {
      // Small numbers beside strings that begin alike: their raw bits would interleave badly.
      grid.add(t.row((long) i / 200, "padding ".repeat(8), "customer-%03d".formatted(i % 200)));
    }
    Collections.shuffle(grid, new Random(1));
    long bytes = t.append(grid).get(0).fileSizeInBytes();

    optimize(Z_ORDER, "key-memory=1MB", "target-file-size-bytes=" + bytes / 60);

    int files = t.dataFiles().size();
    assertThat(files).isBetween(50, 60);
    assertThat(filesFor(Expressions.equal("id", 70))).isBetween(1L, files / 3L);
    assertThat(filesFor(Expressions.equal("value", "customer-070"))).isBetween(1L, files / 3L);
  }

  private long filesFor(Expression filter) {
    var evaluator = new InclusiveMetricsEvaluator(t.table().schema(), filter);
    return t.dataFiles().stream().filter(evaluator::eval).count();
  }

  @ParameterizedTest
  @CsvSource({"2, 1", "3, 1", "2, 3", "3, 3"})
  void positionDeletesDuringASortAreCarriedOver(int version, int slots) {
    given(avro(version), 600);
    t.append(t.rows(600, 900, "second"));
    t.deleteByPosition(TestTable.idIn(5, 700));
    t.table().replaceSortOrder().desc("id").commit();
    Compactor sinter = sinter("target-file-size-bytes=700").withSlots(slots).asked("optimize sort");
    Compactor.Work work = sinter.start();
    t.deleteByPosition(TestTable.idIn(0, 450, 899));
    sinter.beforeNextCommit(() -> t.deleteByPosition(TestTable.idIn(1, 601)));

    Outcome outcome = work.commit();

    assertThat(work.tasks()).hasSize(slots);
    assertThat(outcome.commits()).isOne();
    assertThat(outcome.rebasedRows()).isEqualTo(5);
    assertThat(work.leftovers()).isEmpty();
    Set<Long> gone = Set.of(0L, 1L, 5L, 450L, 601L, 700L, 899L);
    assertIds(LongStream.range(0, 900).filter(id -> !gone.contains(id)).toArray());
  }

  @Test
  void aLargeSortIsCutIntoRangesThatDoNotOverlap() {
    t = TestTable.builder().at(dir);
    List<Record> shuffled = new ArrayList<>(t.rows(0, 300_000, "v"));
    Collections.shuffle(shuffled, new Random(1));
    long bytes = t.append(shuffled).get(0).fileSizeInBytes();
    t.table().replaceSortOrder().asc("id").commit();
    Compactor.Work work =
        sinter("target-file-size-bytes=" + bytes / 5, "key-memory=4MB").withSlots(2).start();
    // Its maps are too large to travel with the results.
    assertThat(t.filesOnDisk()).filteredOn(file -> file.endsWith(".tmp")).hasSize(2);
    t.deletePositions(
        List.of(
            new Position(t.dataFiles().get(0), 7), new Position(t.dataFiles().get(0), 299_999)));

    assertThat(work.commit().rebasedRows()).isEqualTo(2);

    assertThat(work.leftovers()).isEmpty();
    assertThat(t.dataFiles()).hasSizeBetween(5, 6);
    LongStream.range(0, 100)
        .forEach(i -> assertThat(filesFor(Expressions.equal("id", i * 3001))).isOne());
    Set<Object> gone = Set.of(shuffled.get(7).get(0), shuffled.get(299_999).get(0));
    assertThat(t.head().ids())
        .isEqualTo(LongStream.range(0, 300_000).boxed().filter(id -> !gone.contains(id)).toList());
  }

  @Test
  void aSortThatCannotSpillSaysWhereAndLeavesNothing() {
    given(avro(2), 2000);
    t.table().replaceSortOrder().desc("id").commit();
    Task task =
        Tasks.forAllFiles(t, TaskKind.REWRITE, new RowOrdering(t.table().sortOrder(), false));
    Path missing = dir.resolve("missing");
    KeySpace space = new KeySpace(16_384, new KeyCache(missing, 0, InstantSource.system()), false);
    LiveFiles files = LiveFiles.at(t.view(), t.snapshot(), new ManifestCache(IoParallelism.NONE));
    Set<String> before = t.filesOnDisk();

    assertThatThrownBy(() -> Rewriter.run(t.view(), files, task, space))
        .hasMessageStartingWith("Cannot sort rows with room in " + missing);
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void noRangeIsCommittedIfAnotherFails() {
    given(avro(2), 900);
    long head = t.snapshot().snapshotId();
    Compactor sinter = sinter("target-file-size-bytes=700").withSlots(2).asked(Z_ORDER);
    Compactor.Work work = sinter.plan();
    Set<String> writers = new HashSet<>();
    sinter.onStorage(
        (access, location) -> {
          if (access == HookedIO.Access.CREATE) {
            writers.add(StringUtils.substringBeforeLast(location, "-"));
            if (writers.size() > 1) {
              throw new IllegalStateException("The store is full");
            }
          }
        });

    Outcome outcome = work.run().commit();

    assertThat(outcome.problem().message()).contains("The store is full");
    assertThat(t.snapshot().snapshotId()).isEqualTo(head);
    assertThat(work.leftovers()).isEmpty();
  }

  @Test
  void upsertsDuringASortHoldAndDoNotProlongIt() {
    given(avro(2), 6);
    Compactor sinter = sinter().asked(Z_ORDER);
    sinter.beforeNextCommit(() -> t.upsert(t.rows(0, 2, "second")));

    assertThat(sinter.run().commits()).isOne();

    assertIds(0, 1, 2, 3, 4, 5);
    assertThat(rows().get(0)).contains("second");
    optimize(Z_ORDER);
    assertThat(t.dataFiles()).hasSize(1);
    assertThat(t.deleteFiles()).isEmpty();
  }

  @Test
  void sortsOnlyTheChosenPartitionsInGroupsAndWithinTheBudget() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 6);
    t.append(t.rows(6, 12, "second"));
    t.deleteByPositionPerPartition(TestTable.idIn(0, 1, 8));
    assertThat(sinter("daily-budget=1").asked(Z_ORDER).run().problem().message())
        .contains("daily-budget");

    optimize("optimize where region = 'eu' zorder by (value)", "max-file-group-size-bytes=1");

    assertThat(t.dataFiles())
        .hasSize(4)
        .allMatch(
            f ->
                f.location().contains("zorder") == f.partition().get(0, String.class).equals("eu"));
  }

  @Test
  void sortingRowsThatAreAllDeletedLeavesNoFile() {
    given(avro(2), 2);
    t.deleteByEquality(0, 1);
    optimize(Z_ORDER);
    assertThat(t.dataFiles()).isEmpty();
  }

  @Test
  void packsSmallFilesThatCompactingLeavesForTheirDifferentSizes() {
    given(avro(2), 2000);
    t.append(t.rows(2000, 2001, "second"));
    String target = "target-file-size-bytes=32KB";
    assertThat(sinter(target).run().commits()).isZero();

    optimize("optimize", target);

    assertThat(t.dataFiles()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "optimize sort | it has no sort order",
        "optimize zorder by (idd) | unknown column 'idd'. Did you mean 'id'?",
        "optimize zorder by (id,) | unknown column ''",
        "optimize zorder by (id, ID) | column 'ID' twice",
        "optimize where value = 'a' | no partition field can answer the condition on column 'value'",
        "purge where id = 1 and not value = 'a' | on column 'value'. The partition fields are id_bucket",
        "purge where id > 1 | on column 'id'"
      })
  void refusesByName(String request, String message) {
    given(avro(2).partitioned(spec -> spec.bucket("id", 2)), 2);
    assertThat(sinter().asked(request).run().problem().message()).contains(message);
  }
}
