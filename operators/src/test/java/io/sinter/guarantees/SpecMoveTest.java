package io.sinter.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.task.Outcome;
import io.sinter.testing.Compactor;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestFiles;
import io.sinter.testing.TestTable;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.types.Comparators;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moving rows into the current partition spec, where other equality deletes apply. */
class SpecMoveTest extends Scenario {
  private static final String MOVE = "optimize to current spec";

  /** A row as it was written. Iceberg's reader gives a fixed partition value another class. */
  private UnaryOperator<Record> asWritten = row -> row;

  private void assertMoved() {
    PartitionSpec spec = t.table().spec();
    assertThat(t.dataFiles()).map(DataFile::specId).containsOnly(spec.specId());
    Comparator<StructLike> tuples = Comparators.forType(spec.partitionType());
    for (StockReader.Stored stored : t.head().stored()) {
      assertThat(
              tuples.compare(
                  stored.position().file().partition(),
                  TestFiles.partition(spec, asWritten.apply(stored.row()))))
          .as("the partition of %s", stored.row())
          .isZero();
    }
  }

  private void move(String request, String... options) {
    List<List<Object>> before = rows();
    Compactor sinter = sinter(options).asked(request);
    assertThat(sinter.run().problem()).isNull();
    assertThat(rows()).isEqualTo(before);
    assertThat(sinter.leftovers()).isEmpty();
    assertMoved();
    assertThat(sinter(options).asked(request).run()).isEqualTo(Outcome.NONE);
  }

  private PartitionSpec regionsThenBuckets(int version) {
    given(avro(version).partitioned(spec -> spec.identity("region")), 8);
    PartitionSpec old = t.table().spec();
    t.table().updateSpec().removeField("region").addField(Expressions.bucket("id", 2)).commit();
    return old;
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, 3", "AVRO, 2", "ORC, 2"})
  void partitionsByEveryTypeAndTransform(FileFormat format, int version) {
    List<EveryType> columns = EveryType.primitives(2);
    t =
        TestTable.builder()
            .version(version)
            .format(format)
            .schema(EveryType.schema(columns))
            // Some of the values are too long for a directory's name.
            .property(TableProperties.OBJECT_STORE_ENABLED, "true")
            .property(TableProperties.WRITE_OBJECT_STORE_PARTITIONED_PATHS, "false")
            .at(dir);
    t.append(
        LongStream.range(0, 4)
            .mapToObj(id -> EveryType.row(t.table().schema(), columns, id))
            .toList());
    asWritten = row -> EveryType.row(t.table().schema(), columns, (Long) row.get(0));
    for (Function<String, UnboundTerm<Object>> term :
        List.<Function<String, UnboundTerm<Object>>>of(
            Expressions::ref,
            name -> Expressions.bucket(name, 3),
            name -> Expressions.truncate(name, 2),
            Expressions::day)) {
      UpdatePartitionSpec update = t.table().updateSpec();
      t.table().spec().fields().forEach(field -> update.removeField(field.name()));
      for (EveryType column : columns) {
        try {
          term.apply(column.name()).bind(t.table().schema().asStruct(), true);
          update.addField(term.apply(column.name()));
        } catch (ValidationException notForThisType) {
          assertThat(notForThisType).hasMessageContaining("cannot transform");
        }
      }
      update.commit();
      move(MOVE);
    }
  }

  @Test
  void compactingMovesOnlyIfAskedAndKeepsTheSortOrder() {
    regionsThenBuckets(2);
    t.table().replaceSortOrder().desc("id").commit();
    compact();
    assertThat(t.dataFiles()).map(DataFile::specId).containsOnly(0);

    move("compact", "migrate-spec=true");

    assertThat(t.dataFiles()).hasSize(2).map(DataFile::sortOrderId).containsOnly(1);
    t.table().updateSpec().removeField("id_bucket_2").commit();
    move("optimize sort to current spec");
  }

  @Test
  void aDeleteOfAnUnpartitionedSpecStillReachesTheMovedRows() {
    given(avro(2), 8);
    PartitionSpec old = t.table().spec();
    t.table().updateSpec().addField(Expressions.bucket("id", 4)).commit();
    Compactor.Work work = sinter().asked(MOVE).start();
    t.commit(List.of(), t.files().equalityDeletes(old, t.rows(1, 2, ""), "id"));
    t.deleteByPosition(TestTable.idIn(2));

    assertCommits(work);
    t.commit(List.of(), t.files().equalityDeletes(old, t.rows(3, 4, ""), "id"));

    assertIds(0, 4, 5, 6, 7);
    assertMoved();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards("old-spec-equalities")
  void noRowEscapesADeleteOfItsOldPartition(int version) {
    PartitionSpec old = regionsThenBuckets(version);
    Compactor.Work work = sinter("partial-progress.enabled=false").asked(MOVE).start();
    t.commit(List.of(), t.files().equalityDeletes(old, t.rows(3, 4, ""), "id"));

    assertPlansAgain(work, "rows would escape");

    move(MOVE);
    assertIds(0, 1, 2, 4, 5, 6, 7);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  @NeedsGuards("new-spec-equalities")
  void noRowMeetsAnEarlierDeleteOfItsNewPartition(int version) {
    regionsThenBuckets(version);
    Compactor.Work work = sinter().asked(MOVE).start();
    t.deleteByEquality(3);
    t.deleteByPosition(TestTable.idIn(5));

    assertCommits(work);
    t.deleteByEquality(4);

    assertIds(0, 1, 2, 3, 6, 7);
  }

  @Test
  void plansAgainIfWritersOfBothSpecsDeleted() {
    given(avro(2), 8);
    PartitionSpec old = t.table().spec();
    t.table().updateSpec().addField("region").commit();
    Compactor.Work work = sinter().asked(MOVE).start();
    t.commit(List.of(), t.files().equalityDeletes(old, t.rows(1, 2, ""), "id"));
    t.deleteByEquality(2);

    assertPlansAgain(work, "rows would escape");
  }

  private void givenRewritesBesideAMove() {
    given(avro(2), 4);
    t.table().updateSpec().addField("region").commit();
    t.append(t.rows(4, 8, "second"));
    t.append(t.rows(8, 12, "third"));
  }

  @Test
  void rewritesBesideAMoveKeepTheirPlaceBeforeNewerDeletes() {
    givenRewritesBesideAMove();
    Compactor.Work whole = sinter("partial-progress.enabled=false").asked(MOVE).start();
    Compactor.Work inParts = sinter().asked(MOVE).start();
    t.deleteByEquality(2, 4);

    assertPlansAgain(whole, "rows would escape");
    assertCommits(inParts);

    assertIds(0, 1, 2, 3, 5, 6, 7, 8, 9, 10, 11);
  }

  @Test
  void aWholePlanMovesAndRewritesRightAfterAnUpgrade() {
    givenRewritesBesideAMove();
    upgradeTo(3);

    assertThat(sinter("partial-progress.enabled=false").asked(MOVE).run().problem()).isNull();

    assertMoved();
    assertThat(t.head().ids()).hasSize(12);
  }

  @Test
  @NeedsGuards("new-spec")
  void plansAgainIfTheNewSpecChanges() {
    given(avro(2), 8);
    t.table().updateSpec().addField("region").commit();
    Compactor.Work work = sinter().asked(MOVE).start();
    t.table().updateSpec().addField(Expressions.bucket("id", 2)).commit();

    assertPlansAgain(work, "partition spec that it wrote has changed");
  }

  @Test
  void waitsForAFlinkJobThatStillDeletesInTheOldPartitions() {
    PartitionSpec old = regionsThenBuckets(2);
    commitAsFlink("first", old);

    assertThat(sinter().asked(MOVE).run().problem().message())
        .contains("Flink job first still writes equality deletes in partition spec 0");
    compact("migrate-spec=true");
    assertThat(t.dataFiles()).map(DataFile::specId).containsOnly(0);

    assertThat(sinter("old-spec-wait=0").asked(MOVE).plan().tasks()).isNotEmpty();
    commitAsFlink("second", t.table().spec());
    move(MOVE);
  }

  private void commitAsFlink(String job, PartitionSpec spec) {
    RowDelta delta = t.table().newRowDelta().set("flink.job-id", job);
    t.files().equalityDeletes(spec, t.rows(0, 1, ""), "id").forEach(delta::addDeletes);
    delta.commit();
  }

  @Test
  void refusesASpecThatWouldShatterTheTable() {
    given(avro(2), 10_001);
    t.table().updateSpec().addField("id").commit();
    Compactor sinter = sinter().asked(MOVE);

    assertThat(sinter.run().problem().message()).contains("over 10000 partitions");
    assertThat(sinter.leftovers()).isEmpty();
  }
}
