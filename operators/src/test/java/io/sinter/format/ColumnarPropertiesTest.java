package io.sinter.format;

import static io.sinter.format.ParquetStore.comparable;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.format.column.Batches;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.row.DecodedBatches;
import io.sinter.format.row.EncodedRows;
import io.sinter.format.row.KeyEncoder;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AfterTry;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Holds the columnar path equal to Iceberg's reader and writer. A failure prints its seed. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class ColumnarPropertiesTest {
  private final ParquetStore store = new ParquetStore();

  @AfterTry
  void deleteFiles() {
    store.close();
  }

  @Property(tries = 55, seed = "1")
  void aCopyHasTheLiveRowsAndTheirMetrics(@ForAll long seed) throws IOException {
    RandomRows random = new RandomRows(seed);
    Schema schema = random.schema();
    List<Record> all = new ArrayList<>();
    List<DataFile> inputs = new ArrayList<>();
    for (int files = 1 + random.random.nextInt(3); files > 0; files--) {
      List<Record> rows = random.rows(schema, random.oneOf(1, 9, 300, 900, 4500));
      all.addAll(rows);
      inputs.add(store.write(schema, rows, random.layout(), random.oneOf(WriterVersion.values())));
    }
    double deadShare = random.oneOf(0.0, 0.05, 0.5, 0.99);
    BitSet dead = new BitSet();
    for (int row = 1; row < all.size(); row++) {
      dead.set(row, random.random.nextDouble() < deadShare);
    }
    List<Record> live =
        IntStream.range(0, all.size()).filter(row -> !dead.get(row)).mapToObj(all::get).toList();
    Map<String, String> layout = random.layout();
    layout.put(
        TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + schema.columns().get(0).name(),
        random.oneOf("none", "counts", "full", "truncate(2)"));

    DataFile copy = store.copy(inputs, schema, Map.of(), dead, layout);

    assertThat(comparable(store.read(copy, schema))).isEqualTo(comparable(live));
    assertThat(store.hashes(copy, schema, true))
        .isEqualTo(store.hashes(store.write(schema, live, random.layout()), schema, false));
    assertThat(copy.fileSizeInBytes()).isEqualTo(store.bytes(copy).length);
    assertSameMetrics(schema, copy, store.write(schema, live, layout));
    Path local = Files.createTempFile("copy", ".parquet");
    try {
      assertThat(ColumnIndexValidator.checkContractViolations(store.onDisk(copy, local))).isEmpty();
    } finally {
      Files.delete(local);
    }
  }

  private static void assertSameMetrics(Schema schema, DataFile copy, DataFile stock) {
    assertThat(copy.recordCount()).isEqualTo(stock.recordCount());
    assertThat(copy.columnSizes().keySet()).isEqualTo(stock.columnSizes().keySet());
    assertThat(withoutUuids(schema, copy.lowerBounds()))
        .isEqualTo(withoutUuids(schema, stock.lowerBounds()));
    assertThat(withoutUuids(schema, copy.upperBounds()))
        .isEqualTo(withoutUuids(schema, stock.upperBounds()));
    assertThat(copy.nanValueCounts()).isEqualTo(stock.nanValueCounts());
    assertThat(copy.valueCounts().keySet()).isEqualTo(stock.valueCounts().keySet());
    for (int id : stock.valueCounts().keySet()) {
      assertThat(copy.valueCounts().get(id)).isEqualTo(copy.recordCount());
      // Iceberg's writer forgets the floats of a null struct, so only their difference compares.
      assertThat(copy.valueCounts().get(id) - copy.nullValueCounts().get(id))
          .as(schema.findColumnName(id))
          .isEqualTo(stock.valueCounts().get(id) - stock.nullValueCounts().get(id));
    }
  }

  /** Iceberg's writer gives them bounds that its readers misread. */
  private static Map<Integer, ByteBuffer> withoutUuids(
      Schema schema, Map<Integer, ByteBuffer> bounds) {
    Map<Integer, ByteBuffer> others = new HashMap<>(bounds);
    others.keySet().removeIf(id -> schema.findType(id).equals(Types.UUIDType.get()));
    return others;
  }

  @Property(tries = 55, seed = "2")
  void hashesAndKeysAreEqualExactlyWhenRowsAre(@ForAll long seed) throws IOException {
    RandomRows random = new RandomRows(seed);
    Schema schema = random.schema();
    List<Record> rows = random.rows(schema, random.oneOf(1, 300, 900, 4500));
    DataFile file =
        store.write(schema, rows, random.layout(), random.oneOf(WriterVersion.values()));
    SchemaLeaves columns = new SchemaLeaves(schema);

    List<Long> hashes = store.hashes(file, schema, false);
    List<ByteBuffer> keys = store.open(file, columns, Map.of(), stored -> keys(stored, columns));

    Deque<ByteBuffer> encoded = new ArrayDeque<>();
    store.open(
        file,
        columns,
        Map.of(),
        stored -> {
          new EncodedRows(columns)
              .read(
                  stored,
                  (position, row) -> {
                    GrowingBuffer out = new GrowingBuffer();
                    row.appendTo(out);
                    encoded.add(ByteBuffer.wrap(out.bytes, 0, out.size));
                  });
          return null;
        });
    assertThat(keys(new DecodedBatches(encoded::poll, columns), columns)).isEqualTo(keys);
    List<Integer> classes = firstEqual(rows.stream().map(ParquetStore::comparable).toList());
    assertThat(firstEqual(hashes)).isEqualTo(classes);
    assertThat(firstEqual(keys)).isEqualTo(classes);
  }

  /** For each item, the index of the first that equals it. */
  private static List<Integer> firstEqual(List<?> items) {
    Map<Object, Integer> first = new HashMap<>();
    return IntStream.range(0, items.size())
        .mapToObj(i -> first.computeIfAbsent(items.get(i), item -> i))
        .toList();
  }

  static List<ByteBuffer> keys(Batches file, SchemaLeaves columns) {
    List<ByteBuffer> keys = new ArrayList<>();
    new KeyEncoder(columns)
        .read(
            file,
            (position, bytes, start, length) ->
                keys.add(
                    position, ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, start + length))));
    return keys;
  }

  @Property(tries = 40, seed = "3")
  void anEvolvedSchemaReadsAsInIceberg(@ForAll long seed) throws IOException {
    RandomRows random = new RandomRows(seed);
    Schema old = random.schema();
    DataFile file = store.write(old, random.rows(old, 300), random.layout());
    List<NestedField> fields = evolve(old.columns(), random);
    fields.add(NestedField.optional(900, "added", Types.StringType.get()));
    fields.add(
        NestedField.optional(
            901, "added_list", Types.ListType.ofRequired(902, Types.LongType.get())));
    fields.add(
        NestedField.required("defaulted")
            .withId(903)
            .ofType(Types.DecimalType.of(30, 2))
            .withInitialDefault(Literal.of(new BigDecimal("-1.25")))
            .build());
    Schema evolved = new Schema(fields);

    DataFile copy = store.copy(List.of(file), evolved, Map.of(), new BitSet(), random.layout());

    assertThat(comparable(store.read(copy, evolved)))
        .isEqualTo(comparable(store.read(file, evolved)));
    assertThat(store.hashes(copy, evolved, true)).isEqualTo(store.hashes(file, evolved, false));
  }

  /** Drops, renames, reorders, relaxes and promotes fields. */
  private static List<NestedField> evolve(List<NestedField> fields, RandomRows random) {
    List<NestedField> evolved = new ArrayList<>();
    for (NestedField field : fields) {
      NestedField.Builder next = NestedField.from(field).withName("new_" + field.fieldId());
      if (field.type().isStructType()) {
        next.ofType(Types.StructType.of(evolve(field.type().asStructType().fields(), random)));
      } else if (field.type().equals(Types.IntegerType.get())) {
        next.ofType(Types.LongType.get());
      } else if (field.type().equals(Types.DecimalType.of(9, 2))) {
        next.ofType(Types.DecimalType.of(15, 2));
      }
      if (evolved.isEmpty() || random.random.nextInt(4) > 0) {
        evolved.add(0, (random.random.nextBoolean() ? next.asOptional() : next).build());
      }
    }
    return evolved;
  }
}
