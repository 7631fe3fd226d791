package io.sinter.format;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.error.SinterException;
import io.sinter.format.column.SchemaLeaves;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColumnarFilesTest {
  private static final Schema PEOPLE =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "name", Types.StringType.get()));
  private static final Map<String, String> RAW =
      Map.of(TableProperties.PARQUET_COMPRESSION, "uncompressed");

  @AutoClose private final ParquetStore store = new ParquetStore();

  @TempDir private Path directory;

  private static Record row(Schema schema, Object... values) {
    Record row = GenericRecord.create(schema);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  private static List<Record> people(int count, IntFunction<String> name) {
    return IntStream.range(0, count).mapToObj(i -> row(PEOPLE, (long) i, name.apply(i))).toList();
  }

  private DataFile copy(DataFile file, Schema schema, Map<Integer, ?> constants)
      throws IOException {
    return store.copy(List.of(file), schema, constants, new BitSet(), RAW);
  }

  @Test
  void aDeadRowsValueIsInNoDictionaryOrStatistic() throws IOException {
    DataFile input = store.write(PEOPLE, people(500, i -> i == 7 ? "zz-secret" : "n" + i % 3), RAW);
    BitSet dead = new BitSet();
    dead.set(7);

    DataFile copy = store.copy(List.of(input), PEOPLE, Map.of(), dead, RAW);

    assertThat(new String(store.bytes(input), StandardCharsets.ISO_8859_1)).contains("secret");
    assertThat(new String(store.bytes(copy), StandardCharsets.ISO_8859_1))
        .contains("n2")
        .doesNotContain("secret");
  }

  @Test
  void indexesAndBloomFiltersAreThoseOfIcebergsWriter() throws IOException {
    List<NestedField> fields = new ArrayList<>();
    Map<String, String> layout =
        new HashMap<>(Map.of("write.parquet.bloom-filter-max-bytes", "8192"));
    for (int i = 0; i < 2 * RandomRows.PRIMITIVES.size(); i++) {
      fields.add(required(i + 1, "c" + i, RandomRows.PRIMITIVES.get(i / 2)));
      layout.put("write.parquet.bloom-filter-enabled.column.c" + i, String.valueOf(i > 2));
    }
    layout.put("write.parquet.stats-enabled.column.c4", "false");
    Schema schema = new Schema(fields);
    DataFile stock = store.write(schema, new RandomRows(5).rows(schema, 1000), layout);

    DataFile copy = store.copy(List.of(stock), schema, Map.of(), new BitSet(), layout);

    try (ParquetFileReader ours = open(copy);
        ParquetFileReader theirs = open(stock)) {
      for (int i = 0; i < fields.size(); i++) {
        ColumnChunkMetaData our = ours.getRowGroups().get(0).getColumns().get(i);
        ColumnChunkMetaData their = theirs.getRowGroups().get(0).getColumns().get(i);
        assertThat(ours.readBloomFilter(our)).isEqualTo(theirs.readBloomFilter(their));
        // Parquet leaves the filter out where a dictionary holds every value.
        assertThat(our.getBloomFilterOffset() > 0)
            .isEqualTo(i > 2 && our.getEncodingStats().hasNonDictionaryEncodedPages());
        assertThat(our.getEncodings()).isEqualTo(their.getEncodings());
        assertThat(our.getStatistics()).hasToString(their.getStatistics().toString());
        assertThat(our.getColumnIndexReference() == null)
            .isEqualTo(their.getColumnIndexReference() == null);
        assertThat(ours.readOffsetIndex(our).getPageCount()).isEqualTo(1);
      }
    }
  }

  @Test
  void aBloomFilterHasTheValuesFromBeforeAndAfterItsDictionaryFilled() throws IOException {
    List<Record> rows = people(1000, i -> "name " + i / 5);
    Map<String, String> layout =
        Map.of(
            "write.parquet.bloom-filter-enabled.column.name", "true",
            "write.parquet.dict-size-bytes", "500",
            "write.parquet.page-row-limit", "100");

    DataFile copy =
        store.copy(List.of(store.write(PEOPLE, rows, RAW)), PEOPLE, Map.of(), new BitSet(), layout);

    try (ParquetFileReader reader = open(copy)) {
      ColumnChunkMetaData names = reader.getRowGroups().get(0).getColumns().get(1);
      BloomFilter filter = reader.readBloomFilter(names);
      assertThat(names.getEncodingStats().hasDictionaryEncodedPages()).isTrue();
      assertThat(names.getEncodingStats().hasNonDictionaryEncodedPages()).isTrue();
      assertThat(rows)
          .allMatch(row -> filter.findHash(filter.hash(Binary.fromString((String) row.get(1)))));
    }
  }

  @Test
  void aColumnCanTurnItsDictionaryOffAndSizeItsBloomFilter() throws IOException {
    List<Record> rows =
        IntStream.range(0, 1000).mapToObj(i -> row(PEOPLE, i % 3L, "n" + i % 3)).toList();
    Map<String, String> layout =
        Map.of(
            "write.parquet.dict-encoding-enabled.column.name", "false",
            "write.parquet.bloom-filter-enabled.column.name", "true",
            "write.parquet.bloom-filter-ndv.column.name", "1000");

    DataFile copy =
        store.copy(List.of(store.write(PEOPLE, rows, RAW)), PEOPLE, Map.of(), new BitSet(), layout);

    try (ParquetFileReader reader = open(copy)) {
      List<ColumnChunkMetaData> columns = reader.getRowGroups().get(0).getColumns();
      assertThat(columns).map(ColumnChunkMetaData::hasDictionaryPage).containsExactly(true, false);
      BloomFilter filter = reader.readBloomFilter(columns.get(1));
      // 1% of false positives take 1.2 bytes a value, and the size is a power of two.
      assertThat(filter.getBitsetSize()).isEqualTo(2048);
      assertThat(filter.findHash(filter.hash(Binary.fromString("n2")))).isTrue();
    }
  }

  private ParquetFileReader open(DataFile file) throws IOException {
    return ParquetFileReader.open(store.onDisk(file, directory.resolve(file.location())));
  }

  @Test
  void aLargeFileIsReadInBlocksAndWrittenInFullRowGroups() throws IOException {
    Random random = new Random(1);
    List<Record> rows = people(30_000, i -> (random.nextLong() + "-").repeat(20));
    DataFile input = store.write(PEOPLE, rows, RAW);
    Map<String, String> layout = new HashMap<>(RAW);
    layout.put(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "3000000");

    DataFile copy = store.copy(List.of(input), PEOPLE, Map.of(), new BitSet(), layout);

    assertThat(input.fileSizeInBytes()).isGreaterThan(12_000_000);
    assertThat(store.read(copy(copy, PEOPLE, Map.of()), PEOPLE)).isEqualTo(rows);
    try (ParquetFileReader reader = open(copy)) {
      List<BlockMetaData> groups = reader.getRowGroups();
      assertThat(groups.stream().map(BlockMetaData::getStartingPos))
          .containsExactlyElementsOf(copy.splitOffsets());
      assertThat(groups.subList(0, groups.size() - 1))
          .hasSize(4)
          .allSatisfy(
              group -> assertThat(group.getCompressedSize()).isBetween(2_900_000L, 3_100_000L));
    }
  }

  @Test
  void aRowInheritsTheLineageThatItDoesNotStore() throws IOException {
    Schema lineage = MetadataColumns.schemaWithRowLineage(PEOPLE);
    Map<Integer, Long> inherited =
        Map.of(
            MetadataColumns.ROW_ID.fieldId(), 100L,
            MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), 9L);
    DataFile fresh = store.write(PEOPLE, people(5000, i -> null), RAW);
    DataFile mixed =
        store.write(
            lineage,
            List.of(row(lineage, 1L, "a", 5L, null), row(lineage, 2L, "b", null, 3L)),
            RAW);
    BitSet dead = new BitSet();
    dead.set(1, 4999);

    DataFile copy = store.copy(List.of(fresh, mixed), lineage, inherited, dead, RAW);

    assertThat(store.read(copy, lineage))
        .containsExactly(
            row(lineage, 0L, null, 100L, 9L),
            row(lineage, 4999L, null, 5099L, 9L),
            row(lineage, 1L, "a", 5L, 9L),
            row(lineage, 2L, "b", 101L, 3L));
  }

  @Test
  void aPartitionValueStandsInOnlyForAColumnThatTheFileLacks() throws IOException {
    DataFile stored = store.write(PEOPLE, people(2, i -> "stored"), RAW);
    Schema ids = PEOPLE.select("id");
    DataFile lacking = store.write(ids, List.of(row(ids, 0L), row(ids, 1L)), RAW);

    assertThat(store.read(copy(stored, PEOPLE, Map.of(2, "listed")), PEOPLE))
        .isEqualTo(people(2, i -> "stored"));
    assertThat(store.read(copy(lacking, PEOPLE, Map.of(2, "listed")), PEOPLE))
        .isEqualTo(people(2, i -> "listed"));
  }

  @Test
  void aWrongSizeInTheManifestLosesNoRow() throws IOException {
    List<Record> rows = people(100, String::valueOf);
    DataFile file = store.write(PEOPLE, rows, RAW);

    for (long size : List.of(0L, 200L, file.fileSizeInBytes() + 1, 1L << 40)) {
      DataFile listed = ParquetStore.describe(file.location(), size, new Metrics(100L), null);
      assertThat(store.read(copy(listed, PEOPLE, Map.of()), PEOPLE)).isEqualTo(rows);
    }
  }

  @Test
  void damageIsReportedWithTheFileAndNeverCopied() throws IOException {
    List<Record> rows = people(50, i -> i % 5 == 0 ? null : "n" + i % 3);
    DataFile file = store.write(PEOPLE, rows, RAW);
    byte[] whole = store.bytes(file);
    SchemaLeaves columns = new SchemaLeaves(PEOPLE);
    Supplier<List<ByteBuffer>> read =
        () -> store.open(file, columns, Map.of(), in -> ColumnarPropertiesTest.keys(in, columns));
    List<ByteBuffer> right = read.get();
    int refused = 0;

    for (int at = 4; at < 4 + file.columnSizes().get(1) + file.columnSizes().get(2); at++) {
      byte[] damaged = whole.clone();
      damaged[at] ^= 0x10;
      store.io.addFile(file.location(), damaged);
      try {
        assertThat(read.get()).as("byte %d", at).isEqualTo(right);
      } catch (SinterException e) {
        assertThat(e).hasMessageStartingWith("Cannot read " + file.location() + ": ");
        refused++;
      }
    }

    assertThat(refused).isGreaterThan(400);
    store.io.addFile(file.location(), Arrays.copyOf(whole, whole.length - 1));
    assertThatThrownBy(read::get)
        .hasMessage("Cannot read " + file.location() + ": it does not end as a Parquet file does");
  }

  @Test
  void aHashBindsAValueToItsColumnAndItsPlaceInAList() throws IOException {
    Types.ListType lists =
        Types.ListType.ofOptional(4, Types.ListType.ofOptional(5, Types.IntegerType.get()));
    Schema schema =
        new Schema(
            optional(1, "a", Types.LongType.get()),
            optional(2, "b", Types.LongType.get()),
            optional(3, "c", lists));

    List<Record> rows =
        List.of(
            row(schema, 1L, 2L),
            row(schema, 2L, 1L),
            row(schema, null, 0L),
            row(schema, 0L, null),
            row(schema, 0L, 0L),
            row(schema, 0L, 0L, List.of()),
            row(schema, 0L, 0L, List.of(List.of())),
            row(schema, 0L, 0L, List.of(List.of(1, 2))),
            row(schema, 0L, 0L, List.of(List.of(2, 1))),
            row(schema, 0L, 0L, List.of(List.of(1), List.of(2))));

    assertThat(store.hashes(store.write(schema, rows, RAW), schema, false))
        .hasSize(10)
        .doesNotHaveDuplicates();
  }

  @Test
  void aLoneRequiredStringIsItsOwnKey() throws IOException {
    Schema schema = new Schema(required(1, "id", Types.StringType.get()));
    List<String> ids = IntStream.range(0, 5000).mapToObj(i -> "k".repeat(i % 7)).toList();
    DataFile file = store.write(schema, ids.stream().map(id -> row(schema, id)).toList(), RAW);
    SchemaLeaves columns = new SchemaLeaves(schema);

    assertThat(
            store.<List<ByteBuffer>>open(
                file, columns, Map.of(), in -> ColumnarPropertiesTest.keys(in, columns)))
        .isEqualTo(ids.stream().map(StandardCharsets.UTF_8::encode).toList());
  }
}
