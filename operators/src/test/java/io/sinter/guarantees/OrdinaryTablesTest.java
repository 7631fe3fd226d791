package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.apache.iceberg.FileContent.EQUALITY_DELETES;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.Compactor;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every format, version and type, and the ways in which schemas and keys change. */
class OrdinaryTablesTest extends Scenario {
  @ParameterizedTest
  @CsvSource({
    "1,PARQUET", "1,ORC", "1,AVRO", "2,PARQUET",
    "2,ORC", "2,AVRO", "3,PARQUET", "3,AVRO"
  })
  void carriesEveryType(int version, FileFormat format) {
    List<EveryType> columns = new ArrayList<>(EveryType.primitives(version));
    columns.addAll(EveryType.nested());
    t =
        TestTable.builder()
            .version(version)
            .format(format)
            .schema(EveryType.schema(columns))
            .at(dir);
    List<Record> rows = rowsOf(columns, 10);
    t.append(rows.subList(0, 5));
    t.append(rows.subList(5, 10));
    if (version > 1) {
      t.deleteByEquality(rows.subList(8, 9), "id");
      t.deleteByPosition(idIn(9));
    }

    compact(REWRITE_ALL);

    assertThat(t.dataFiles()).singleElement().extracting(DataFile::format).isEqualTo(format);
    assertThat(t.head().rows())
        .isEqualTo(StockReader.asRows(rows.subList(0, version > 1 ? 8 : 10)));
  }

  /** Iceberg's reader cannot compare all of these, so the rows to expect are worked out here. */
  @ParameterizedTest
  @CsvSource({"3,PARQUET", "2,ORC", "3,AVRO"})
  void matchesKeysOfEveryType(int version, FileFormat format) {
    List<EveryType> columns = EveryType.primitives(version);
    t =
        TestTable.builder()
            .version(version)
            .format(format)
            .schema(EveryType.schema(columns))
            .at(dir);
    // Each row has one column set, so each key can hit one row alone, and has a near miss.
    List<Record> rows = new ArrayList<>();
    for (EveryType column : columns) {
      for (Object value : column.values()) {
        rows.add(t.row((long) rows.size()).copy(column.name(), value));
      }
    }
    t.append(rows);
    for (int i = 0; i < columns.size(); i++) {
      t.deleteByEquality(rows.subList(3 * i, 3 * i + 1), columns.get(i).name());
    }

    compactUnchecked(DELETES_ONLY);

    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
    assertIds(LongStream.range(0, rows.size()).filter(id -> id % 3 != 0).toArray());
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void matchesNullAndCompositeKeysInAnyColumnOrder(FileFormat format) {
    t = TestTable.builder().format(format).at(dir);
    t.append(
        List.of(
            t.row(0L, null, "a"),
            t.row(1L, "", "a"),
            t.row(2L, "a", null),
            t.row(3L, "ab", "c"),
            t.row(4L, "a", "bc"),
            t.row(5L, "x", "y"),
            t.row(6L, "y", "x"),
            t.row(7L, "z", "z")));
    t.deleteByEquality(List.of(t.row(9L, null, "a"), t.row(9L, "ab", "c")), "region", "value");
    t.table().updateSchema().moveFirst("value").commit();
    t.deleteByEquality(List.of(t.row("y", 9L, "x")), "value", "region");
    t.deleteByEquality(List.of(t.row(null, 7L)), "id");

    compact(REWRITE_ALL);

    assertIds(1, 2, 4, 6);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void matchesKeysAcrossATypePromotion(FileFormat format) {
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "price", Types.DecimalType.of(5, 2)),
            optional(3, "ratio", Types.FloatType.get()));
    t = TestTable.builder().format(format).schema(schema).at(dir);
    t.append(
        LongStream.range(0, 5)
            .mapToObj(i -> t.row((int) i, BigDecimal.valueOf(-i, 2), 0.1f))
            .toList());
    t.deleteByEquality(List.of(t.row(0)), "id");
    t.deleteByEquality(List.of(t.row(9, new BigDecimal("-0.01"))), "price");
    t.table()
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .updateColumn("price", Types.DecimalType.of(30, 2))
        .updateColumn("ratio", Types.DoubleType.get())
        .commit();
    t.deleteByEquality(List.of(t.row(2L)), "id");
    t.deleteByEquality(List.of(t.row(9L, new BigDecimal("-0.03"))), "price");

    compactUnchecked(REWRITE_ALL);

    assertThat(t.head().rows())
        .containsExactly(List.of(4L, new BigDecimal("-0.04"), (double) 0.1f));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void matchesAKeyInsideAStruct(FileFormat format) {
    Types.StructType owner =
        Types.StructType.of(
            optional(3, "name", Types.StringType.get()), optional(4, "age", Types.LongType.get()));
    Schema schema =
        new Schema(required(1, "id", Types.LongType.get()), required(2, "owner", owner));
    t = TestTable.builder().format(format).schema(schema).at(dir);
    Record person = GenericRecord.create(owner);
    List<Record> rows =
        List.of(
            t.row(0L, person.copy("name", "a", "age", 1L)),
            t.row(1L, person.copy("name", "a", "age", 2L)));
    t.append(rows);
    t.deleteByEquality(rows.subList(1, 2), "owner.age");

    compactUnchecked(REWRITE_ALL);

    assertThat(t.head().rows()).isEqualTo(StockReader.asRows(rows.subList(0, 1)));
  }

  @ParameterizedTest
  @CsvSource({"PARQUET," + REWRITE_ALL, "ORC," + REWRITE_ALL, "AVRO," + DELETES_ONLY})
  void appliesADeleteWhoseKeyColumnWasDroppedAndItsNameReused(FileFormat format, String option) {
    given(TestTable.builder().format(format), 4);
    t.deleteByEquality(t.rows(1, 2, ""), "region");
    t.table().updateSchema().deleteColumn("region").commit();
    t.table().updateSchema().addColumn("region", Types.StringType.get()).commit();
    t.append(List.of(t.row(5L, "later", "us")));

    compactUnchecked(option);

    assertIds(0, 2, 5);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void followsColumnsByIdThroughRenamesDropsAndAdditions(FileFormat format) {
    given(TestTable.builder().format(format), 2);
    t.table().updateSchema().renameColumn("region", "area").deleteColumn("value").commit();
    t.table().updateSchema().addColumn("value", Types.LongType.get()).moveFirst("area").commit();
    t.append(List.of(t.row("asia", 2L, 7L), t.row("asia", 3L, 8L)));
    t.deleteByEquality(List.of(t.row("us", 9L, null), t.row("asia", 9L, 8L)), "area", "value");

    compact(REWRITE_ALL);

    assertThat(t.head().rows())
        .containsExactly(List.of("asia", 2L, 7L), Arrays.asList("eu", 0L, null));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void givesOldRowsTheDefaultOfANewColumnAlsoAsAKey(FileFormat format) {
    given(TestTable.builder().version(3).format(format), 2);
    t.table()
        .updateSchema()
        .addColumn("tier", Types.StringType.get(), Literal.of("basic"))
        .commit();
    t.table().updateSchema().updateColumnDefault("tier", Literal.of("gold")).commit();
    t.append(List.of(t.row(2L, "eu", "second", null)));
    t.deleteByEquality(
        List.of(t.row(0L, "", "", "basic"), t.row(1L), t.row(2L, "", "", "basic")), "id", "tier");

    compact(REWRITE_ALL);

    assertThat(t.head().rows())
        .containsExactly(
            List.of(1L, "us", "first", "basic"), Arrays.asList(2L, "eu", "second", null));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void resolvesKeysInFilesThatStoreLineage(FileFormat format) {
    given(TestTable.builder().version(3).format(format), 6);
    t.deleteByEquality(0);
    compact(REWRITE_ALL);
    t.upsert(t.rows(2, 4, "second"));

    compact(DELETES_ONLY);
    compact(REWRITE_ALL);

    assertThat(t.head().rowsWithLineage()).contains(List.of(5L, "us", "first", 5L, 1L)).hasSize(5);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void keepsEachFileInItsOwnPartitionAndSpec(FileFormat format) {
    List<EveryType> columns = EveryType.primitives(2);
    t =
        TestTable.builder()
            .format(format)
            .schema(EveryType.schema(columns))
            .partitioned(
                spec ->
                    spec.identity("price")
                        .identity("clock")
                        .identity("instant")
                        .identity("flag")
                        .bucket("text", 4)
                        .truncate("total", 10))
            .at(dir);
    List<Record> rows = rowsOf(columns, 8);
    t.append(rows);
    t.deleteByEquality(rows.subList(2, 4), "id");
    t.table().updateSpec().removeField("clock").addField("guid").commit();
    t.upsert(rows.subList(4, 6));
    List<String> before = partitions();

    compact(REWRITE_ALL);

    assertIds(0, 1, 4, 4, 5, 5, 6, 7);
    assertThat(partitions()).isEqualTo(before);
    assertThat(t.deleteFiles()).isEmpty();
  }

  @Test
  void compactsOneBranchAndLeavesTheOthers() {
    given(avro(2), 3);
    TestTable main = t;
    long mainHead = main.snapshot().snapshotId();
    t = main.onBranch("audit");
    t.upsert(t.rows(2, 4, "audit"));

    compact("branch=audit");

    assertThat(t.dataFiles()).hasSize(1);
    assertThat(main.snapshot().snapshotId()).isEqualTo(mainHead);
  }

  @ParameterizedTest
  @CsvSource({"PARQUET," + REWRITE_ALL, "PARQUET," + DELETES_ONLY, "AVRO," + REWRITE_ALL})
  void readsKeysOnceOnEachSideWhenTheyOutgrowTheirMemory(FileFormat format, String option) {
    t = TestTable.builder().format(format).at(dir);
    t.append(keyed(LongStream.range(0, 6000)));
    t.upsert(keyed(LongStream.range(0, 2000).map(i -> 3 * i)), "value");
    t.deleteByEquality(keyed(LongStream.range(0, 3000).map(i -> 2 * i)), "value");
    String keys = t.deleteFiles().get(1).location();
    Compactor sinter = sinter(option, "key-memory=32kb");
    AtomicInteger reads = new AtomicInteger();
    sinter.onStorage(
        (access, location) ->
            reads.addAndGet(access == Access.READ && location.equals(keys) ? 1 : 0));

    assertThat(sinter.run().problem()).isNull();

    assertThat(reads).as("reads of one delete file").hasValue(2);
    assertThat(t.deleteFiles(EQUALITY_DELETES)).isEmpty();
    assertIds(LongStream.range(0, 3000).map(i -> 2 * i + 1).toArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "AVRO"})
  void readsEachDeleteFileOnceForTheResolverAndOnceForTheGate(FileFormat format) {
    given(TestTable.builder().format(format), 2);
    t.append(t.rows(2, 4, "first"));
    t.append(t.rows(4, 6, "first"));
    String byKey = t.deleteByEquality(0, 2).get(0).location();
    String byPosition = t.deleteByPositionPerPartition(idIn(3, 5)).get(0).location();
    Compactor sinter = sinter(REWRITE_ALL);
    List<String> opened = new CopyOnWriteArrayList<>();
    sinter.onStorage((access, location) -> opened.add(location));

    assertCommits(sinter.start());

    assertThat(opened).filteredOn(byKey::equals).hasSize(2);
    assertThat(opened).filteredOn(byPosition::equals).hasSize(2);
  }

  private List<Record> keyed(LongStream ids) {
    return ids.mapToObj(id -> t.row(id, "eu", "a fairly long key, number " + id)).toList();
  }

  private List<Record> rowsOf(List<EveryType> columns, int count) {
    Schema schema = t.table().schema();
    return LongStream.range(0, count).mapToObj(id -> EveryType.row(schema, columns, id)).toList();
  }

  private List<String> partitions() {
    return t.dataFiles().stream()
        .map(file -> file.specId() + " " + file.partition())
        .sorted()
        .toList();
  }
}
