package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.disk.KeyCache;
import io.sinter.testing.SingleTask;
import io.sinter.testing.TestTable;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Files whose bounds seem to exclude a deleted key that they hold. */
class KeyBoundsTest {
  private static final Consumer<FileMetaData> AS_WRITTEN = footer -> {};

  @TempDir Path dir;

  private static Statistics statistics(FileMetaData footer) {
    return footer.row_groups.get(0).columns.get(0).meta_data.statistics;
  }

  private static Consumer<FileMetaData> bounds(byte[] min, byte[] max) {
    return footer -> statistics(footer).setMin_value(min).setMax_value(max);
  }

  private static byte[] text(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static Arguments row(
      String name,
      String type,
      String stored,
      Consumer<Group> value,
      Object key,
      Consumer<FileMetaData> edit) {
    return Arguments.of(name, type, stored, value, key, edit);
  }

  private static Arguments word(String name, String word, Consumer<FileMetaData> edit) {
    Consumer<Group> value = row -> Stream.ofNullable(word).forEach(each -> row.append("k", each));
    return row(name, "string", "binary k (STRING)", value, word, edit);
  }

  static Stream<Arguments> files() {
    Consumer<FileMetaData> elsewhere = bounds(text("a"), text("b"));
    byte[] zeros = new byte[16];
    return Stream.of(
        word("a bound that was cut short", "melon", bounds(text("me"), text("me"))),
        word("bytes beyond ASCII", "é", bounds(text("a"), text("ü"))),
        word("bounds in the wrong order", "m", bounds(text("z"), text("a"))),
        word("no declared order", "m", elsewhere.andThen(FileMetaData::unsetColumn_orders)),
        word(
            "only legacy bounds",
            "m",
            footer -> {
              statistics(footer).clear();
              statistics(footer).setMin(text("a")).setMax(text("b")).setNull_count(0);
            }),
        word(
            "no statistics",
            "m",
            footer -> footer.row_groups.get(0).columns.get(0).meta_data.unsetStatistics()),
        word("a null", null, elsewhere),
        word(
            "an uncounted null",
            null,
            elsewhere.andThen(footer -> statistics(footer).unsetNull_count())),
        row("a negative number", "long", "int32 k", row -> row.append("k", -7), -7L, AS_WRITTEN),
        row(
            "an unsigned number",
            "long",
            "int32 k (INTEGER(32,false))",
            row -> row.append("k", (int) 4_000_000_000L),
            4_000_000_000L,
            AS_WRITTEN),
        row(
            "another unit",
            "timestamp",
            "int64 k (TIMESTAMP(MILLIS,false))",
            row -> row.append("k", 5000L),
            LocalDateTime.of(1970, 1, 1, 0, 0, 5),
            AS_WRITTEN),
        row(
            "NaN",
            "double",
            "double k",
            row -> row.append("k", Double.NaN),
            Double.NaN,
            bounds(new byte[8], new byte[8])),
        row(
            "a UUID",
            "uuid",
            "fixed_len_byte_array(16) k",
            row -> row.append("k", ForeignTable.hex("ff".repeat(16))),
            new UUID(-1, -1),
            bounds(zeros, zeros)),
        row(
            "a column that the file lacks",
            "long",
            "int64 other",
            row -> row.append("other", 1L),
            null,
            AS_WRITTEN));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("files")
  void theRowIsFoundDespite(
      String name,
      String type,
      String stored,
      Consumer<Group> value,
      Object key,
      Consumer<FileMetaData> edit)
      throws IOException {
    ForeignTable foreign =
        ForeignTable.of(
            dir,
            optional(1, "k", Types.fromPrimitiveString(type)),
            optional(2, "other", Types.LongType.get()));
    Path file = foreign.write("optional " + stored + ";", layout -> layout, List.of(value));
    editFooter(file, edit);
    foreign.add(file, 1);
    TestTable table = foreign.table;
    table.deleteByEquality(List.of(table.row(new Object[] {key})), "k");

    assertThat(SingleTask.convert(table, KeyCache.NONE).deadRows()).isOne();
  }

  @Test
  void aDeleteInAnotherUnitIsComparedInTheColumns() {
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "k", Types.TimestampType.withoutZone()));
    TestTable table = foreign.table;
    table.append(List.of(table.row(LocalDateTime.of(1970, 1, 1, 0, 0, 5))));
    Path keys =
        foreign.write(
            "optional int64 k (TIMESTAMP(MILLIS,false));",
            layout -> layout,
            List.of(row -> row.append("k", 5000L)));
    DeleteFile delete =
        FileMetadata.deleteFileBuilder(table.table().spec())
            .ofEqualityDeletes(1)
            .withPath(keys.toString())
            .withFileSizeInBytes(keys.toFile().length())
            .withRecordCount(1)
            .build();
    table.commit(List.of(), List.of(delete));

    assertThat(SingleTask.convert(table, KeyCache.NONE).deadRows()).isOne();
  }

  @Test
  void aPartitionValueIsNotTakenForAStoredColumns() {
    Schema schema =
        new Schema(
            optional(1, "k", Types.LongType.get()), optional(2, "other", Types.LongType.get()));
    ForeignTable foreign =
        new ForeignTable(
                dir, TestTable.builder().schema(schema).partitioned(spec -> spec.identity("k")))
            .mapped();
    foreign.add(
        foreign.write(
            "optional int64 other;", layout -> layout, List.of(row -> row.append("other", 1L))),
        1,
        "7");
    foreign.table.deleteByEquality(List.of(foreign.table.row(7L)), "k");

    assertThat(SingleTask.convert(foreign.table, KeyCache.NONE).deadRows()).isOne();
  }

  @Test
  void cachedKeysDoNotOutliveTheirNameMapping(@TempDir Path disk) {
    ForeignTable foreign = ForeignTable.of(dir, optional(1, "k", Types.LongType.get()));
    foreign.add(
        "optional int64 k; optional int64 j;",
        row -> row.append("k", 1L).append("j", 2L),
        row -> row.append("k", 3L).append("j", 2L));
    foreign.table.deleteByEquality(List.of(foreign.table.row(2L)), "k");
    try (KeyCache cache = new KeyCache(disk, 1 << 20, InstantSource.system())) {
      assertThat(SingleTask.convert(foreign.table, cache).deadRows()).isZero();

      foreign.set(TableProperties.DEFAULT_NAME_MAPPING, "[{\"field-id\": 1, \"names\": [\"j\"]}]");

      assertThat(SingleTask.convert(foreign.table, cache).deadRows()).isEqualTo(2);
    }
  }

  private static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    int start = bytes.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
    edit.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(Arrays.copyOf(bytes, start));
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write(text("PAR1"));
    Files.write(file, out.toByteArray());
  }
}
