package io.sinter.format;

import static io.sinter.testing.TestTable.idIn;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_COLUMN_STATS_ENABLED_PREFIX;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableView;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.copy.LiveRowCopy;
import io.sinter.testing.Compactor;
import io.sinter.testing.RawParquet;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.iceberg.shaded.org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Splices Iceberg's own files, and reads the result with Iceberg's and Parquet's readers. */
class SplicedFilesTest {
  private static final int SEEDS = Integer.getInteger("sinter.splice.seeds", 3);

  @TempDir Path dir;
  private TestTable t;

  @Test
  void anySchemaKeepsItsRowsAndGetsTheMetricsOfAFullRewrite() {
    int spliced = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
      try {
        spliced += spliceRandomRows(seed);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed, e);
      }
    }
    assertThat(spliced).isGreaterThanOrEqualTo(SEEDS);
  }

  private int spliceRandomRows(int seed) {
    RandomRows source = new RandomRows(seed);
    TableBuilder builder = TestTable.builder().schema(withoutNanoseconds(source));
    source.layout().forEach(builder::property);
    t = builder.at(dir.resolve("t" + seed));
    Schema schema = t.table().schema();
    RawParquet.writeGroupsOf(t, 150);
    DataFile first = t.append(source.rows(schema, 450)).get(0);
    t.append(source.rows(schema, source.oneOf(10, 150, 310)));
    t.append(source.rows(schema, 300));
    var stored = t.head().stored();
    t.deletePositions(List.of(stored.get(source.random.nextInt(stored.size())).position()));
    RawParquet.askForGroupsOf(t, source.oneOf(0.8, 1.0, 1.6), first);
    List<Object> before = comparableRows();

    DataFile packed = compact();
    assertThat(comparableRows()).containsExactlyInAnyOrderElementsOf(before);

    DataFile encoded = compact("rewrite-all=true");
    assertThat(new RawParquet(encoded).spliced()).isEmpty();
    assertThat(metrics(packed)).isEqualTo(metrics(encoded));
    return new RawParquet(packed).spliced().size();
  }

  /** Format version 2 has none, and on version 3 a file is spliced only once it stores lineage. */
  private static Schema withoutNanoseconds(RandomRows source) {
    Schema schema = source.schema();
    return schema.toString().contains("_ns") ? withoutNanoseconds(source) : schema;
  }

  private List<Object> comparableRows() {
    return t.head().stored().stream().map(each -> ParquetStore.comparable(each.row())).toList();
  }

  private static List<Object> metrics(DataFile file) {
    return List.of(
        Map.copyOf(file.valueCounts()),
        Map.copyOf(file.nullValueCounts()),
        Map.copyOf(file.nanValueCounts()),
        Map.copyOf(file.lowerBounds()),
        Map.copyOf(file.upperBounds()));
  }

  @Test
  void parquetsReaderFindsRowsByTheMovedIndexesAndBloomFilters() throws IOException {
    t =
        TestTable.builder()
            .property(PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "id", "true")
            .property(PARQUET_BLOOM_FILTER_MAX_BYTES, "4096")
            .property(PARQUET_PAGE_ROW_LIMIT, "100")
            .at(dir);
    DataFile first = t.append(rows(0, 300)).get(0);
    t.append(rows(300, 600));
    t.append(rows(600, 900));
    RawParquet.askForGroupsOf(t, 1, first);
    DataFile packed = compact();
    assertThat(new RawParquet(packed).spliced()).containsExactly(0, 1, 2);

    for (long id : new long[] {0, 450, 899}) {
      ParquetReadOptions options =
          ParquetReadOptions.builder()
              .usePageChecksumVerification()
              .withRecordFilter(FilterCompat.get(FilterApi.eq(FilterApi.longColumn("id"), id)))
              .build();
      try (ParquetFileReader reader =
          ParquetFileReader.open(new LocalInputFile(Path.of(packed.location())), options)) {
        assertThat(reader.getRowGroups()).hasSize(1);
        BlockMetaData group = reader.getRowGroups().get(0);
        var filter = reader.readBloomFilter(group.getColumns().get(0));
        assertThat(filter.findHash(filter.hash(id))).isTrue();
        assertThat(filter.findHash(filter.hash(id + 5000))).isFalse();
        var pages = reader.readNextFilteredRowGroup();
        assertThat(pages.getRowCount()).isEqualTo(100);
        var column = reader.getFileMetaData().getSchema().getColumns().get(0);
        assertThat(pages.getPageReader(column).readPage().getFirstRowIndex())
            .contains(id % 300 / 100 * 100);
      }
    }
  }

  @Test
  void whatTheWriterWouldNotWriteIsEncodedAgain() {
    t = TestTable.builder().at(dir);
    DataFile file = t.append(rows(0, 100)).get(0);
    RawParquet.askForGroupsOf(t, 1, file);
    long size = Long.parseLong(t.table().properties().get(PARQUET_ROW_GROUP_SIZE_BYTES));
    TableView view = t.view();
    assertThat(splices(view, file)).isTrue();
    assertThat(splices(with(view, PARQUET_ROW_GROUP_SIZE_BYTES, 3 * size), file)).isTrue();
    assertThat(splices(with(view, PARQUET_ROW_GROUP_SIZE_BYTES, size / 2 + 1), file)).isTrue();
    // Every value of this column is in its dictionary, so Parquet would write no filter.
    assertThat(
            splices(with(view, PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "region", true), file))
        .isTrue();

    for (TableView other :
        List.of(
            with(view, PARQUET_ROW_GROUP_SIZE_BYTES, 3 * size + 3),
            with(view, PARQUET_ROW_GROUP_SIZE_BYTES, size / 2 - 1),
            with(view, PARQUET_COMPRESSION, "gzip"),
            with(view, PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "id", true),
            with(view, PARQUET_COLUMN_STATS_ENABLED_PREFIX + "id", false),
            with(view, "parquet.enable.dictionary", false),
            with(view, t.table().updateSchema().deleteColumn("region").apply()),
            with(view, t.table().updateSchema().renameColumn("region", "area").apply()),
            with(view, t.table().updateSchema().makeColumnOptional("id").apply()),
            with(view, t.table().updateSchema().addColumn("x", Types.LongType.get()).apply()))) {
      assertThat(splices(other, file)).as("%s %s", other.properties(), other.rowSchema()).isFalse();
    }
  }

  @Test
  void aFileThatIsNotBelievedIsEncodedAgain() throws IOException {
    t = TestTable.builder().at(dir);
    DataFile file = t.append(rows(0, 100)).get(0);
    RawParquet.askForGroupsOf(t, 1, file);
    TableView view = t.view();
    RawParquet sound = new RawParquet(file);
    List<IOConsumer<RawParquet>> doubts =
        List.of(
            f -> f.footer.setCreated_by("parquet-mr version 1.12.3 (build a)"),
            f -> f.footer.setCreated_by("parquet-mr-trino version 1.16.0 (build a)"),
            f -> f.footer.unsetColumn_orders(),
            f -> f.meta(0, 0).unsetStatistics(),
            f ->
                f.meta(0, 0)
                    .statistics
                    .setMax_value(Conversions.toByteBuffer(Types.LongType.get(), 9L)),
            f -> f.meta(0, 1).statistics.null_count++,
            f -> f.chunk(0, 1).unsetColumn_index_offset(),
            f -> f.chunk(0, 1).unsetOffset_index_offset(),
            f -> f.chunk(0, 1).offset_index_length--,
            f -> f.editOffsetIndex(f.chunk(0, 1), index -> index.page_locations.get(0).offset++));

    for (IOConsumer<RawParquet> doubt : doubts) {
      RawParquet edited = new RawParquet(file);
      doubt.accept(edited);
      edited.save();
      assertThat(splices(view, file)).as("doubt %d", doubts.indexOf(doubt)).isFalse();
      sound.save();
    }
    assertThat(splices(view, file)).isTrue();
  }

  @Test
  void uuidsGetBoundsOnlyWhereEveryReaderOrdersThemAlike() {
    Schema schema =
        new Schema(
            optional(1, "alike", Types.UUIDType.get()), optional(2, "mixed", Types.UUIDType.get()));
    t = TestTable.builder().schema(schema).at(dir);
    // Only a value between the bounds has the other sign in its second half.
    List<Record> rows =
        LongStream.range(0, 9)
            .mapToObj(i -> t.row(new UUID(i, 1), new UUID(i, i == 4 ? -1 : 1)))
            .toList();
    t.append(rows);
    RawParquet.askForGroupsOf(t, 1, t.append(rows).get(0));

    DataFile packed = compact();

    assertThat(new RawParquet(packed).spliced()).containsExactly(0, 1);
    assertThat(packed.lowerBounds()).containsOnlyKeys(1);
    assertThat(packed.upperBounds()).containsOnlyKeys(1);
  }

  @Test
  void onVersion3OnlyRowsThatStoreTheirLineageAreSpliced() {
    t = TestTable.builder().version(3).at(dir);
    t.append(rows(0, 100));
    RawParquet.askForGroupsOf(t, 2.9, t.append(rows(100, 200)).get(0));
    DataFile stored = compact();
    assertThat(new RawParquet(stored).spliced()).isEmpty();
    RawParquet.askForGroupsOf(t, 1, stored);
    t.append(rows(200, 400));
    t.deleteByPosition(idIn(399));
    List<List<Object>> before = t.head().rowsWithLineage();

    assertThat(new RawParquet(compact()).spliced())
        .hasSameSizeAs(new RawParquet(stored).groupRows());
    assertThat(t.head().rowsWithLineage()).isEqualTo(before);
  }

  @Test
  void packingAgainAndAgainLeavesNoSmallRowGroupButTheLast() {
    long seed = 1;
    Random random = new Random(seed);
    t =
        TestTable.builder()
            .property(PARQUET_COMPRESSION, "uncompressed")
            .property(PARQUET_ROW_GROUP_SIZE_BYTES, "40000")
            .property("parquet.enable.dictionary", "false")
            .at(dir);
    List<DataFile> files = new ArrayList<>();
    TableView view = t.view();
    for (int round = 0; round < 5; round++) {
      for (int added = 0; added < 2; added++) {
        DataFile file = t.files().data(rows(0, 20 + random.nextInt(900))).get(0);
        files.add(random.nextInt(files.size() + 1), file);
      }
      files = new ArrayList<>(List.of(copy(view, files)));
      RawParquet packed = new RawParquet(files.get(0));
      List<Long> groups =
          packed.footer.row_groups.stream().map(each -> each.total_compressed_size).toList();
      assertThat(groups.subList(0, groups.size() - 1))
          .as("seed %d, round %d", seed, round)
          .allMatch(bytes -> bytes >= 40_000 / 3);
      assertThat(2 * packed.spliced().size()).isGreaterThan(round < 2 ? 0 : groups.size());
    }
  }

  /** Returns the one file that is left. */
  private DataFile compact(String... options) {
    assertThat(new Compactor(t, options).run().problem()).isNull();
    assertThat(t.dataFiles()).hasSize(1);
    return t.dataFiles().get(0);
  }

  private static TableView with(TableView view, String key, Object value) {
    return view.with(
        TableMetadata.buildFrom(view.metadata())
            .setProperties(Map.of(key, value.toString()))
            .build());
  }

  private static TableView with(TableView view, Schema schema) {
    return view.with(view.metadata().updateSchema(schema));
  }

  private static boolean splices(TableView view, DataFile file) {
    return !new RawParquet(copy(view, List.of(file))).spliced().isEmpty();
  }

  private static DataFile copy(TableView view, List<DataFile> files) {
    Map<DataFile, RoaringBitmap> dead = new LinkedHashMap<>();
    files.forEach(file -> dead.put(file, new RoaringBitmap()));
    return LiveRowCopy.write(
            new OutputFiles(view, "plan"),
            dead,
            JobSettings.NONE.resolve(view.properties()),
            LiveRowCopy.Splicing.WHERE_FIT)
        .data()
        .get(0);
  }

  /** Of about 120 bytes each. */
  private static List<Record> rows(long from, long to) {
    Record row = GenericRecord.create(TestTable.SCHEMA);
    return LongStream.range(from, to)
        .mapToObj(id -> row.copy("id", id, "region", "eu", "value", "x".repeat(100) + id))
        .toList();
  }
}
