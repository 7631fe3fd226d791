package io.sinter.upkeep.delete;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class DeleteRowsTest {
  @TempDir Path directory;

  private TestTable orders(int version) {
    TestTable table =
        TestTable.builder()
            .version(version)
            .partitioned(spec -> spec.identity("region"))
            .at(directory);
    table.append(table.rows(0, 20, "first"));
    table.append(table.rows(20, 30, null));
    return table;
  }

  private static void assertDeletes(TestTable table, String where, Predicate<List<Object>> model) {
    List<List<Object>> before = table.head().rows();
    List<List<Object>> wanted = before.stream().filter(model.negate()).toList();
    assertThat(wanted).as(where).isNotEqualTo(before);

    assertThat(DeleteRows.run(UpkeepFixtures.now(table), where, true).deletedRows())
        .isEqualTo(before.size() - wanted.size());
    assertThat(DeleteRows.run(UpkeepFixtures.now(table), where, false).deletedRows())
        .isEqualTo(before.size() - wanted.size());

    assertThat(table.head().rows()).as(where).isEqualTo(wanted);
    assertThat(table.snapshot().operation()).isEqualTo("delete");
    assertThat(DeleteRows.run(UpkeepFixtures.now(table), where, false).snapshotId()).isNull();
  }

  private static long id(List<Object> row) {
    return (Long) row.get(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void deletesExactlyTheMatchingRowsOnTopOfEarlierDeletes(int version) {
    TestTable table = orders(version);
    table.deleteByPosition(idIn(2, 3, 22));
    table.upsert(table.rows(4, 8, "second"));

    assertDeletes(table, "id between 1 and 5", row -> id(row) >= 1 && id(row) <= 5);
    assertDeletes(
        table, "value <> 'first' or id = 9", row -> "second".equals(row.get(2)) || id(row) == 9);
    assertDeletes(
        table,
        "region = 'us' and value is null",
        row -> row.get(1).equals("us") && row.get(2) == null);
    assertDeletes(table, "region = 'eu'", row -> row.get(1).equals("eu"));
    assertThat(table.dataFiles()).hasSize(1);
    assertDeletes(table, "true", row -> true);
  }

  @Test
  void scansNoFileTwiceThoughItsEntryMovesToAnotherManifest() {
    TestTable table = TestTable.builder().at(directory);
    table.append(List.of(table.row(1L, "us", "v"), table.row(5L, "us", "v")));
    File scanned = UpkeepFixtures.path(table.dataFiles().get(0).location()).toFile();
    table.append(table.rows(2, 5, "v"));
    File hidden = directory.resolve("hidden").toFile();
    Runnable neighbour =
        () -> {
          table.append(table.rows(3, 4, "late"));
          table.table().rewriteManifests().clusterBy(file -> 0).commit();
          assertThat(scanned.renameTo(hidden)).isTrue();
        };

    DeleteRows.run(UpkeepFixtures.racing(Duration.ZERO, table, neighbour), "id = 3", false);

    assertThat(hidden.renameTo(scanned)).isTrue();
    assertThat(table.head().ids()).containsExactly(1L, 2L, 4L, 5L);
  }

  @Test
  void onVersionOneOnlyWholeFilesCanGo() {
    TestTable table = orders(1);

    assertThatThrownBy(() -> DeleteRows.run(UpkeepFixtures.now(table), "id = 1", false))
        .hasMessageContaining("Upgrade it first");
    assertThatThrownBy(() -> DeleteRows.run(UpkeepFixtures.now(table), " ", false))
        .hasMessageContaining("without a predicate");
    assertDeletes(table, "id >= 20", row -> id(row) >= 20);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void followsRowsThatAreMovedOrWrittenDuringItsCommit(int version) {
    TestTable table = orders(version);
    Runnable neighbours =
        () -> {
          table.deleteByPosition(idIn(10));
          table.foreignRewrite(file -> file.partition().get(0, String.class).equals("us")).commit();
          table.upsert(table.rows(4, 6, "late"));
        };

    DeleteRows.run(UpkeepFixtures.racing(Duration.ZERO, table, neighbours), "id < 5", false);

    assertThat(table.head().ids())
        .isEqualTo(LongStream.range(5, 30).filter(id -> id != 10).boxed().toList());
  }

  @Test
  void keepsRowsThatComeBackWhenTheirFileIsAddedAgainDuringItsCommit() {
    TestTable table = TestTable.builder().at(directory);
    table.append(table.rows(10, 11, "older"));
    DataFile file = table.append(table.rows(0, 2, "v")).get(0);
    table.deleteByEquality(1);
    Runnable neighbour =
        () -> {
          table.table().newDelete().deleteFile(file).commit();
          table.table().newAppend().appendFile(file).commit();
        };

    DeleteRows.run(UpkeepFixtures.racing(Duration.ZERO, table, neighbour), "id = 0", false);

    assertThat(table.head().ids()).containsExactly(1L, 10L);
  }

  @Test
  void comparesTimesNestedFieldsAndFloats() {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.optional(2, "at", Types.TimestampNanoType.withoutZone()),
            Types.NestedField.optional(3, "day", Types.DateType.get()),
            Types.NestedField.optional(4, "score", Types.DoubleType.get()),
            Types.NestedField.optional(
                5,
                "home",
                Types.StructType.of(
                    Types.NestedField.optional(6, "city", Types.StringType.get()))));
    TestTable table = TestTable.builder().version(3).schema(schema).at(directory);
    Record home = GenericRecord.create(table.table().schema().findType("home").asStructType());
    LocalDateTime noon = LocalDateTime.parse("2024-01-01T12:00:00");
    table.append(
        List.of(
            table.row(1L, noon),
            table.row(2L, noon.plusNanos(1)),
            table.row(3L, null, noon.toLocalDate()),
            table.row(4L, null, null, Double.NaN),
            table.row(5L, null, null, 2.5),
            table.row(6L, null, null, null, home.copy("city", "Oslo")),
            table.row(7L, null, null, null, home)));

    assertDeletes(table, "at > timestamp '2024-01-01 12:00:00'", row -> id(row) == 2);
    assertDeletes(table, "day = date '2024-01-01'", row -> id(row) == 3);
    assertDeletes(table, "score > 1", row -> id(row) == 5);
    assertDeletes(table, "home.city = 'Oslo'", row -> id(row) == 6);
    assertDeletes(table, "home is not null", row -> id(row) == 7);
  }
}
