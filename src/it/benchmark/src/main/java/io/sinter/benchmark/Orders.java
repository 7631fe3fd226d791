package io.sinter.benchmark;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.trino.tpch.Order;
import io.trino.tpch.OrderGenerator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.RowDataTaskWriterFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.WriteResult;
import org.apache.iceberg.types.Types;

/** TPC-H orders with keys 0 to n - 1, written by the task writer of Iceberg's Flink sink. */
final class Orders {
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "o_orderkey", Types.LongType.get()),
              optional(2, "o_custkey", Types.LongType.get()),
              optional(3, "o_orderstatus", Types.StringType.get()),
              optional(4, "o_totalprice", Types.DecimalType.of(12, 2)),
              optional(5, "o_orderdate", Types.DateType.get()),
              optional(6, "o_orderpriority", Types.StringType.get()),
              optional(7, "o_clerk", Types.StringType.get()),
              optional(8, "o_shippriority", Types.IntegerType.get()),
              optional(9, "o_comment", Types.StringType.get())),
          Set.of(1));
  private static final int DELETED = -1;
  // The upsert writer remembers every key of a commit, so a large load takes several commits.
  private static final int LOAD_COMMIT_ROWS = 1_000_000;

  /** The Spark expression whose sum {@link #model()} predicts. */
  static final String FINGERPRINT = "crc32(concat(o_orderkey, '|', o_shippriority))";

  private final Table table;
  // By key, the commit that last wrote the row. The row holds it too, as o_shippriority.
  private final int[] versions;
  private final Random random = new Random(1);
  private final OrderGenerator generator;
  private Iterator<Order> values = Collections.emptyIterator();
  private int version;
  private String branch = SnapshotRef.MAIN_BRANCH;

  private Orders(Table table, int rows) {
    this.table = table;
    this.versions = new int[rows];
    this.generator = new OrderGenerator(Math.max(0.01, rows / 1_500_000.0), 1, 1);
  }

  /** For a table that was only loaded. */
  static Orders of(Table table) {
    long rows = Tables.summary(table.currentSnapshot(), SnapshotSummary.TOTAL_RECORDS_PROP);
    return new Orders(table, Math.toIntExact(rows));
  }

  static void generateUpserted(Path location, double scale) throws IOException {
    int rows = Tables.scaled(1_000_000, scale);
    Orders orders = new Orders(create(location), rows);
    for (int from = 0; from < rows; from += LOAD_COMMIT_ROWS) {
      orders.load(orders.writer(List.of(1)), from, Math.min(rows, from + LOAD_COMMIT_ROWS));
    }
    for (int commit = 0; commit < 120; commit++) {
      orders.change(Tables.scaled(5_000, scale));
    }
  }

  static void generateAppended(Path location, double scale) throws IOException {
    int rows = Tables.scaled(10_000_000, scale);
    Orders orders = new Orders(create(location), rows);
    orders.load(orders.writer(List.of()), 0, rows);
  }

  static void generateUnpartitioned(Path location, double scale) throws IOException {
    int rows = Tables.scaled(3_000_000, scale);
    Table table =
        Tables.create(
            location,
            SCHEMA,
            PartitionSpec.unpartitioned(),
            Map.of(TableProperties.UPSERT_ENABLED, "true"));
    Orders orders = new Orders(table, rows);
    orders.load(orders.writer(List.of()), 0, rows);
  }

  /** With a sort order, files of which a partition will have several, and no row. */
  static void generateSorted(Path location, double scale) {
    Table table = create(location);
    table.replaceSortOrder().asc("o_orderkey").commit();
    table
        .updateProperties()
        .set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, "" + Tables.scaled(8 << 20, scale))
        .commit();
    table.newAppend().commit();
  }

  /** For a table that has none of so many keys yet. */
  static Orders unwritten(Table table, int keys) {
    Orders orders = new Orders(table, keys);
    Arrays.fill(orders.versions, DELETED);
    return orders;
  }

  /** Commits new keys in this order, and returns the bytes written. */
  long append(List<Integer> keys) throws IOException {
    version++;
    TaskWriter<RowData> writer = writer(List.of());
    for (int key : keys) {
      versions[key] = version;
      writer.write(row(RowKind.INSERT, key));
    }
    return commit(writer.complete());
  }

  /** Has Spark read main, which must have the model's rows. Returns the time of a scan. */
  double check(Path location, String when, Settings settings) throws IOException {
    var head = SparkReader.Query.timed(table.currentSnapshot().snapshotId(), FINGERPRINT);
    SparkReader.Scan scan = SparkReader.read(location, List.of(head), settings).get(0);
    scan.rows().require(model(), when);
    return scan.seconds();
  }

  /** From now on it writes to a new branch, which begins at the head of main. */
  void moveTo(String newBranch) {
    table.manageSnapshots().createBranch(newBranch).commit();
    branch = newBranch;
  }

  /** Commits changes to random keys, a tenth of them deletes, and returns the bytes written. */
  long change(int keys) throws IOException {
    version++;
    TaskWriter<RowData> writer = writer(List.of(1));
    IntStream chosen = IntStream.generate(() -> random.nextInt(versions.length));
    // A key that repeats makes the writer add a position delete file, which version 3 refuses.
    PrimitiveIterator.OfInt next =
        (TableUtil.formatVersion(table) >= 3 ? chosen.distinct() : chosen).iterator();
    for (int i = 0; i < keys; i++) {
      writer.write(changeOf(next.nextInt()));
    }
    return commit(writer.complete());
  }

  /** One such change, for a sink to write. */
  RowData nextChange(boolean ofNewVersion) {
    version += ofNewVersion ? 1 : 0;
    return changeOf(random.nextInt(versions.length));
  }

  private RowData changeOf(int key) {
    boolean delete = random.nextInt(10) == 0;
    versions[key] = delete ? DELETED : version;
    return row(delete ? RowKind.DELETE : RowKind.UPDATE_AFTER, key);
  }

  /** The rows that the table must hold now. */
  Rows model() {
    return Rows.ofText(
        IntStream.range(0, versions.length)
            .filter(key -> versions[key] != DELETED)
            .mapToObj(key -> key + "|" + versions[key]));
  }

  private static Table create(Path location) {
    return Tables.create(
        location,
        SCHEMA,
        PartitionSpec.builderFor(SCHEMA).bucket("o_orderkey", Tables.BUCKETS).build(),
        Map.of(TableProperties.UPSERT_ENABLED, "true"));
  }

  private void load(TaskWriter<RowData> writer, int from, int to) throws IOException {
    for (int key = from; key < to; key++) {
      writer.write(row(RowKind.INSERT, key));
    }
    commit(writer.complete());
  }

  private TaskWriter<RowData> writer(List<Integer> keyFieldIds) {
    RowDataTaskWriterFactory factory =
        new RowDataTaskWriterFactory(
            table,
            FlinkSchemaUtil.convert(table.schema()),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT,
            FileFormat.PARQUET,
            table.properties(),
            keyFieldIds,
            !keyFieldIds.isEmpty());
    factory.initialize(0, 0);
    return factory.create();
  }

  /** As the sink commits: with no validation, since its deletes name only its own new files. */
  private long commit(WriteResult result) {
    if (result.deleteFiles().length == 0) {
      AppendFiles append = table.newAppend().toBranch(branch);
      Stream.of(result.dataFiles()).forEach(append::appendFile);
      append.commit();
    } else {
      RowDelta delta = table.newRowDelta().toBranch(branch);
      Stream.of(result.dataFiles()).forEach(delta::addRows);
      Stream.of(result.deleteFiles()).forEach(delta::addDeletes);
      delta.commit();
    }
    return Stream.of(result.dataFiles()).mapToLong(DataFile::fileSizeInBytes).sum()
        + Stream.of(result.deleteFiles()).mapToLong(DeleteFile::fileSizeInBytes).sum();
  }

  private RowData row(RowKind kind, long key) {
    if (!values.hasNext()) {
      values = generator.iterator();
    }
    Order order = values.next();
    return GenericRowData.ofKind(
        kind,
        key,
        order.getCustomerKey(),
        StringData.fromString(String.valueOf(order.getOrderStatus())),
        DecimalData.fromUnscaledLong(order.getTotalPriceInCents(), 12, 2),
        order.getOrderDate(),
        StringData.fromString(order.getOrderPriority()),
        StringData.fromString(order.getClerk()),
        version,
        StringData.fromString(order.getComment()));
  }
}
