package io.sinter.verify.splice;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.rewrite.Rewriter;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.VerifiedCandidate;
import io.sinter.testing.Position;
import io.sinter.testing.RawParquet;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import io.sinter.verify.Gate;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.BoundaryOrder;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.SortingColumn;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Hands the gate spliced candidates that are wrong in one way each. */
class SplicedGroupsTest {
  private static final long MEMORY = 1 << 20;
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "tag", Types.StringType.get()),
          optional(3, "score", Types.DoubleType.get()));

  @TempDir Path dir;
  private TestTable t;
  private DataFile input;
  private TableView view;
  private ManifestCache.Entries entries;
  private Task task;
  private Candidate candidate;

  @Test
  void rejectsAnyChangeToTheBytesOrToWhatDescribesThem() throws IOException {
    spliceAroundADeadRow();

    rejects("its bytes", f -> f.body[(int) f.meta(3, 0).data_page_offset + 40] ^= 1);
    rejects("its bytes", f -> f.body[(int) (GroupPair.start(f.chunk(1, 0)) - 1)] ^= 1);
    rejects("exactly the table's columns", f -> f.footer.schema.get(2).setField_id(9));
    rejects(
        "exactly the table's columns",
        f -> f.footer.schema.get(2).setLogicalType(null).setConverted_type(null));
    rejects("miscounts its rows", f -> f.footer.num_rows++);
    rejects("misplaces a row group", f -> f.footer.row_groups.get(3).file_offset--);
    rejects("misplaces a row group", f -> Collections.swap(f.footer.row_groups, 0, 1));
    rejects(
        "its row count",
        f -> {
          f.footer.row_groups.get(0).num_rows--;
          f.footer.row_groups.get(2).num_rows++;
        });
    rejects("its order", f -> f.footer.unsetColumn_orders());
    rejects(
        "its order",
        f -> f.footer.row_groups.get(0).addToSorting_columns(new SortingColumn(0, true, true)));
    rejects("place of column tag", f -> f.chunk(0, 1).setFile_path("other.parquet"));
    rejects("type of column tag", f -> f.meta(0, 1).setPath_in_schema(List.of("id")));
    rejects("codec of column tag", f -> f.meta(0, 1).setCodec(CompressionCodec.GZIP));
    rejects("encodings of column tag", f -> f.meta(0, 1).encodings.remove(Encoding.RLE));
    rejects("encodings of column tag", f -> f.meta(0, 1).encoding_stats.remove(0));
    rejects("value count of column id", f -> f.meta(3, 0).num_values--);
    rejects("offsets or sizes of column tag", f -> f.meta(3, 1).data_page_offset++);
    rejects("statistics of column tag", f -> f.meta(3, 1).statistics.null_count--);
    rejects("statistics of column id", f -> f.meta(3, 0).statistics.setMax_value(bound(398)));
    rejects("statistics of column id", f -> f.meta(3, 0).statistics.setMin(bound(301)));
    rejects("statistics of column id", f -> f.meta(3, 0).statistics.setDistinct_count(1));
    rejects(
        "column index of column id",
        f -> f.editColumnIndex(f.chunk(3, 0), index -> index.max_values.set(0, bound(300))));
    rejects(
        "column index of column id",
        f -> f.editColumnIndex(f.chunk(3, 0), i -> i.setBoundary_order(BoundaryOrder.DESCENDING)));
    rejects(
        "offset index of column id",
        f -> f.editOffsetIndex(f.chunk(3, 0), index -> index.page_locations.get(0).offset++));
    rejects(
        "offset index of column id",
        f -> f.editOffsetIndex(f.chunk(3, 0), i -> i.page_locations.get(1).first_row_index++));
    rejects(
        "Bloom filter of column id", f -> f.body[(int) f.meta(3, 0).bloom_filter_offset + 50] ^= 1);
    rejects(
        "Bloom filter of column id",
        f -> f.meta(3, 0).setBloom_filter_offset(f.meta(0, 0).bloom_filter_offset));
    rejects("no input has a row group of live rows", f -> claim(f, "0,1,2,3"));
    // The rows between the spliced groups are still hashed, and their statistics recomputed.
    rejects("footer has wrong statistics", f -> f.meta(2, 0).statistics.setMax_value(bound(298)));
  }

  @Test
  void hashesWhatTheFooterDoesNotCallSpliced() throws IOException {
    spliceAroundADeadRow();
    RawParquet file = new RawParquet(output());
    claim(file, "1");

    assertThat(check(entry().withFileSizeInBytes(file.save()).build()).liveRows()).isEqualTo(399);
  }

  @Test
  void rejectsAManifestEntryThatIsWrongAboutSplicedRows() throws IOException {
    spliceAroundADeadRow();

    rejectsEntry("wrong value count for column id", m -> m.valueCounts().put(1, 99L));
    rejectsEntry(
        "wrong null count for column tag", m -> m.nullValueCounts().merge(2, -1L, Long::sum));
    rejectsEntry("wrong NaN count for column score", m -> m.nanValueCounts().put(3, 0L));
    rejectsEntry("wrong lower bound for column id", m -> m.lowerBounds().put(1, bound(1)));
    rejectsEntry("wrong upper bound for column id", m -> m.upperBounds().put(1, bound(398)));
    rejectsEntry(
        "wrong upper bound for column score",
        m -> m.upperBounds().put(3, Conversions.toByteBuffer(Types.DoubleType.get(), 398.0)));
    assertFails(
        () -> check(entry().withSplitOffsets(List.of(4L, 5L)).build()),
        Code.GATE_REJECTED,
        "wrong split offsets");
  }

  @Test
  void rejectsASpliceOfADeletedRowOrADroppedColumn() throws IOException {
    spliceAroundADeadRow();
    t.deleteByEquality(399);
    look();
    assertFails(() -> check(output()), Code.GATE_REJECTED, "no input has a row group of live rows");

    t.table().updateSchema().deleteColumn("tag").commit();
    look();
    assertFails(() -> check(output()), Code.GATE_REJECTED, "exactly the table's columns");
  }

  @Test
  void rejectsASpliceOfAnotherWritersFile() throws IOException {
    spliceAroundADeadRow();
    for (String writer :
        List.of("parquet-mr version 1.8.1 (build a)", "parquet-cpp version 1.16.0")) {
      RawParquet file = new RawParquet(input);
      file.footer.setCreated_by(writer);
      file.save();

      assertFails(() -> check(output()), Code.GATE_REJECTED, writer + " wrote it");
    }
  }

  @Test
  void isNotHandedPagesWithoutChecksumsOrOfVersion2() throws IOException {
    rewriteAroundADeadRow(layout -> layout.withPageWriteChecksumEnabled(false));
    assertThat(new RawParquet(output()).spliced()).isEmpty();

    rewriteAroundADeadRow(layout -> layout.withWriterVersion(WriterVersion.PARQUET_2_0));
    assertThat(new RawParquet(output()).spliced()).isEmpty();
  }

  @Test
  void decodesAPageThatLacksTheChecksumOfItsNeighbours() throws IOException {
    spliceAroundADeadRow();
    RawParquet file = new RawParquet(input);
    ColumnMetaData tags = file.meta(3, 1);
    int field = (int) tags.data_page_offset;
    // Each of the header's first fields is a byte and a number. The fourth gets an unknown type.
    for (int i = 0; i < 3; i++) {
      do {
        field++;
      } while (file.body[field] < 0);
      field++;
    }
    file.body[field]++;
    file.save();
    rewrite();
    assertThat(check(output()).liveRows()).isEqualTo(399);

    // Only decoding can show that the footer and the index are both wrong about its nulls.
    tags.statistics.null_count++;
    file.editColumnIndex(file.chunk(3, 1), i -> i.null_counts.set(0, i.null_counts.get(0) + 1));
    file.save();
    rewrite();
    assertFails(() -> check(output()), Code.GATE_REJECTED, "wrong null count for column tag");
  }

  @Test
  void blamesTheInputForDamageThatWasCopied() throws IOException {
    spliceAroundADeadRow();

    blamesInput(
        "does not match its checksum",
        f -> {
          ColumnMetaData meta = f.meta(3, 0);
          f.body[(int) (meta.data_page_offset + meta.total_compressed_size - 1)] ^= 1;
        });
    // The header's second field, the size of the page once it is decompressed.
    blamesInput("contradict its footer", f -> f.body[(int) f.meta(3, 0).data_page_offset + 3] ^= 2);
    blamesInput(
        "contradict its offset index",
        f -> f.editOffsetIndex(f.chunk(3, 0), i -> i.page_locations.get(1).first_row_index++));
  }

  @Test
  void rejectsASpliceOfRowsThatInheritTheirLineageThoughTheFooterDeniesIt() throws IOException {
    t = TestTable.builder().schema(SCHEMA).version(3).at(dir);
    RawParquet.writeGroupsOf(t, 100);
    List<Record> rows = new ArrayList<>();
    for (long id = 0; id < 200; id++) {
      Record row = GenericRecord.create(MetadataColumns.schemaWithRowLineage(SCHEMA));
      rows.add(row.copy("id", id, "_row_id", id + 7, "_last_updated_sequence_number", 1L));
    }
    rows.get(150).setField("_row_id", null);
    input = t.append(rows).get(0);
    RawParquet.askForGroupsOf(t, 1, input);
    rewrite();
    assertThat(new RawParquet(output()).spliced()).isEmpty();

    RawParquet file = new RawParquet(input);
    file.meta(1, 3).statistics.setNull_count(0);
    file.editColumnIndex(file.chunk(1, 3), index -> Collections.fill(index.null_counts, 0L));
    file.save();
    rewrite();

    assertFails(() -> check(output()), Code.GATE_REJECTED, "inherit their lineage");
  }

  private void spliceAroundADeadRow() throws IOException {
    rewriteAroundADeadRow(layout -> layout);
    assertThat(new RawParquet(output()).spliced()).containsExactly(0, 1, 3);
    assertThat(check(output()).liveRows()).isEqualTo(399);
  }

  /**
   * Four row groups of two pages of 50 rows. Only those without the dead row have the extremes, and
   * a NaN.
   */
  private void rewriteAroundADeadRow(UnaryOperator<ExampleParquetWriter.Builder> layout)
      throws IOException {
    Path directory = Files.createTempDirectory(dir, "table");
    t =
        TestTable.builder()
            .schema(SCHEMA)
            .property(TableProperties.PARQUET_COMPRESSION, "uncompressed")
            .property(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "id", "true")
            .property(TableProperties.PARQUET_BLOOM_FILTER_MAX_BYTES, "128")
            .at(directory);
    Path path = directory.resolve("input.parquet");
    MessageType type = ParquetSchemaUtil.convert(SCHEMA, "any");
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(path))
            .withConf(new PlainParquetConfiguration())
            .withType(type)
            .withRowGroupRowCountLimit(100)
            .withMinRowCountForPageSizeCheck(50)
            .withPageRowCountLimit(50)
            .withBloomFilterEnabled("id", true)
            .withMaxBloomFilterBytes(128);
    try (ParquetWriter<Group> writer = layout.apply(builder).build()) {
      for (long id = 0; id < 400; id++) {
        Group row =
            new SimpleGroup(type).append("id", id).append("score", id == 5 ? Double.NaN : id);
        writer.write(id % 9 == 0 ? row : row.append("tag", "t" + id % 3));
      }
    }
    input =
        DataFiles.builder(PartitionSpec.unpartitioned())
            .withPath(path.toString())
            .withFileSizeInBytes(Files.size(path))
            .withRecordCount(400)
            .build();
    t.commit(List.of(input), List.of());
    t.deletePositions(List.of(new Position(input, 250)));
    RawParquet.askForGroupsOf(t, 2.5, input);
    rewrite();
  }

  private void look() {
    view = t.view();
    entries = new ManifestCache(IoParallelism.NONE).read(view, t.snapshot());
    task = Tasks.forAllFiles(t, TaskKind.REWRITE, null);
  }

  private void rewrite() {
    look();
    LiveFiles files = new LiveFiles(view.specs(), entries.data(), entries.deletes());
    candidate = Rewriter.run(view, files, task, MEMORY);
  }

  private DataFile output() {
    return candidate.data().get(0);
  }

  private DataFiles.Builder entry() {
    return DataFiles.builder(view.spec(0)).copy(output());
  }

  private VerifiedCandidate check(DataFile output) {
    int schemaId = view.metadata().currentSchemaId();
    return Gate.check(
        view,
        entries,
        task,
        Candidate.ofData(schemaId, List.of(output), candidate.dropped()),
        MEMORY);
  }

  private void rejects(String reason, IOConsumer<RawParquet> fault) throws IOException {
    RawParquet sound = new RawParquet(output());
    RawParquet faulty = new RawParquet(output());
    fault.accept(faulty);
    DataFile listed = entry().withFileSizeInBytes(faulty.save()).build();

    assertFails(() -> check(listed), Code.GATE_REJECTED, reason);
    sound.save();
  }

  private void rejectsEntry(String reason, Consumer<Metrics> fault) {
    DataFile sound = output();
    Metrics metrics =
        new Metrics(
            sound.recordCount(),
            Map.of(),
            new HashMap<>(sound.valueCounts()),
            new HashMap<>(sound.nullValueCounts()),
            new HashMap<>(sound.nanValueCounts()),
            new HashMap<>(sound.lowerBounds()),
            new HashMap<>(sound.upperBounds()));
    fault.accept(metrics);

    assertFails(() -> check(entry().withMetrics(metrics).build()), Code.GATE_REJECTED, reason);
  }

  private void blamesInput(String reason, IOConsumer<RawParquet> damage) throws IOException {
    RawParquet sound = new RawParquet(input);
    RawParquet damaged = new RawParquet(input);
    damage.accept(damaged);
    damaged.save();
    rewrite();

    assertFails(
        () -> check(output()), Code.UNREADABLE_FILE, reason, "Cannot read " + input.location());
    sound.save();
  }

  private static void claim(RawParquet file, String groups) {
    file.footer.key_value_metadata.stream()
        .filter(each -> each.key.startsWith("sinter."))
        .forEach(each -> each.setValue(groups));
  }

  private static ByteBuffer bound(long id) {
    return Conversions.toByteBuffer(Types.LongType.get(), id);
  }

  private static void assertFails(ThrowingCallable check, Code code, String... reasons) {
    assertThatThrownBy(check, reasons[0])
        .hasMessageContainingAll(reasons)
        .isInstanceOfSatisfying(SinterException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
