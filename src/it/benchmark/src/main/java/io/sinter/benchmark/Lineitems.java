package io.sinter.benchmark;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** Tables of TPC-H line items. Scale multiplies the number of files and keeps their size. */
final class Lineitems {
  private static final Types.DecimalType MONEY = Types.DecimalType.of(12, 2);
  private static final Schema SCHEMA =
      new Schema(
          required(1, "l_orderkey", Types.LongType.get()),
          optional(2, "l_partkey", Types.LongType.get()),
          optional(3, "l_suppkey", Types.LongType.get()),
          required(4, "l_linenumber", Types.IntegerType.get()),
          optional(5, "l_quantity", MONEY),
          optional(6, "l_extendedprice", MONEY),
          optional(7, "l_discount", MONEY),
          optional(8, "l_tax", MONEY),
          optional(9, "l_returnflag", Types.StringType.get()),
          optional(10, "l_linestatus", Types.StringType.get()),
          optional(11, "l_shipdate", Types.DateType.get()),
          optional(12, "l_commitdate", Types.DateType.get()),
          optional(13, "l_receiptdate", Types.DateType.get()),
          optional(14, "l_shipinstruct", Types.StringType.get()),
          optional(15, "l_shipmode", Types.StringType.get()),
          optional(16, "l_comment", Types.StringType.get()));
  private static final int ROWS = 3_000_000;
  private static final int DELETE_COMMITS = 100;

  /** A data file, and the positions in it that a workload must leave alive. */
  private record Written(DataFile file, BitSet spared) {}

  private final Table table;
  private final GenericAppenderFactory writers;
  private final OutputFileFactory names;
  private final Iterator<LineItem> items;
  private final Random random = new Random(1);

  private Lineitems(Path location, double scale, int formatVersion) {
    PartitionSpec spec =
        PartitionSpec.builderFor(SCHEMA).bucket("l_orderkey", Tables.BUCKETS).build();
    this.table =
        Tables.create(
            location, SCHEMA, spec, Map.of(TableProperties.FORMAT_VERSION, "" + formatVersion));
    this.writers = Tables.writers(table);
    this.names = Tables.files(table, FileFormat.PARQUET);
    // TPC-H has about six million line items a scale factor; the excess is never drawn.
    this.items = new LineItemGenerator(scale * 0.51 + 0.01, 1, 1).iterator();
  }

  /** No workload deletes these rows, so a concurrent writer knows them to be alive. */
  static boolean spared(long orderKey, int lineNumber) {
    return lineNumber == 1 && orderKey % 61 == 0;
  }

  static void generateSmallFiles(Path location, double scale) throws IOException {
    Lineitems lineitems = new Lineitems(location, scale, 2);
    lineitems.append(Tables.scaled(ROWS, scale), Tables.scaled(500, scale));
  }

  static void generatePositionDeletes(Path location, double scale) throws IOException {
    Lineitems lineitems = new Lineitems(location, scale, 2);
    lineitems.deleteByPosition(
        lineitems.append(Tables.scaled(ROWS, scale), Tables.scaled(10, scale)), 0.05);
  }

  static void generateDeletionVectors(Path location, double scale) throws IOException {
    Lineitems lineitems = new Lineitems(location, scale, 3);
    lineitems.deleteByVector(
        lineitems.append(Tables.scaled(ROWS, scale), Tables.scaled(10, scale)), 0.10);
  }

  /**
   * Files of one row group of about 48 MB, which is large enough to be spliced. Below scale 1 the
   * files shrink, and with them the row groups that the table asks for.
   */
  static void generateLargeRowGroups(Path location, double scale) throws IOException {
    int rounds = Math.max(2, Tables.scaled(2, scale));
    int rows = rounds * Tables.scaled(7_600_000, Math.min(1, scale));
    Lineitems lineitems = new Lineitems(location, (double) rows / ROWS, 2);
    lineitems.append(rows, rounds);
    int groupBytes =
        Tables.scaled(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT, Math.min(1, scale));
    lineitems
        .table
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(groupBytes))
        .commit();
  }

  /** Manifest entries with a real file's statistics, for files that do not exist. */
  static void generateManifests(Path location, double scale) throws IOException {
    Lineitems lineitems = new Lineitems(location, 0, 2);
    Table table = lineitems.table;
    List<Written> samples = lineitems.write(6_000);
    int entries = Tables.scaled(100_000, scale);
    for (int from = 0; from < entries; from += 1_000) {
      AppendFiles append = table.newFastAppend();
      for (int i = from; i < Math.min(entries, from + 1_000); i++) {
        DataFile sample = samples.get(i % samples.size()).file();
        String path =
            table
                .locationProvider()
                .newDataLocation(table.spec(), sample.partition(), UUID.randomUUID() + ".parquet");
        append.appendFile(DataFiles.builder(table.spec()).copy(sample).withPath(path).build());
      }
      append.commit();
    }
  }

  /** Writes one file a partition in each round, and commits ten rounds at a time. */
  private List<Written> append(int rows, int rounds) throws IOException {
    List<Written> files = new ArrayList<>();
    for (int from = 0; from < rounds; from += 10) {
      AppendFiles append = table.newAppend();
      for (int round = from; round < Math.min(rounds, from + 10); round++) {
        for (Written written : write(rows / rounds)) {
          append.appendFile(written.file());
          files.add(written);
        }
      }
      append.commit();
    }
    return files;
  }

  private List<Written> write(int rows) throws IOException {
    record Open(DataWriter<Record> writer, BitSet spared, AtomicInteger rows) {}
    Map<PartitionKey, Open> partitions = new LinkedHashMap<>();
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    for (int i = 0; i < rows; i++) {
      Record row = row(items.next());
      key.partition(row);
      Open file =
          partitions.computeIfAbsent(
              key.copy(),
              partition ->
                  new Open(
                      writers.newDataWriter(
                          names.newOutputFile(partition), FileFormat.PARQUET, partition),
                      new BitSet(),
                      new AtomicInteger()));
      file.spared()
          .set(
              file.rows().getAndIncrement(),
              spared(row.get(0, Long.class), row.get(3, Integer.class)));
      file.writer().write(row);
    }
    List<Written> files = new ArrayList<>();
    for (Open file : partitions.values()) {
      file.writer().close();
      files.add(new Written(file.writer().toDataFile(), file.spared()));
    }
    return files;
  }

  /** Each commit adds one delete file a partition, which names all of the partition's files. */
  private void deleteByPosition(List<Written> files, double share) throws IOException {
    Map<Integer, Map<DataFile, int[]>> partitions = new TreeMap<>();
    for (Written written : files) {
      partitions
          .computeIfAbsent(
              written.file().partition().get(0, Integer.class),
              bucket -> new TreeMap<>(Comparator.comparing(DataFile::location)))
          .put(written.file(), victims(written, share));
    }
    for (int commit = 0; commit < DELETE_COMMITS; commit++) {
      RowDelta delta = table.newRowDelta();
      for (Map<DataFile, int[]> victims : partitions.values()) {
        delta.addDeletes(positionDeletes(victims, commit));
      }
      delta.commit();
    }
  }

  private DeleteFile positionDeletes(Map<DataFile, int[]> victims, int commit) throws IOException {
    StructLike partition = victims.keySet().iterator().next().partition();
    PositionDeleteWriter<Record> writer =
        writers.newPosDeleteWriter(names.newOutputFile(partition), FileFormat.PARQUET, partition);
    try (writer) {
      PositionDelete<Record> delete = PositionDelete.create();
      victims.forEach(
          (file, positions) -> {
            for (int i = commit; i < positions.length; i += DELETE_COMMITS) {
              writer.write(delete.set(file.location(), positions[i]));
            }
          });
    }
    return writer.toDeleteFile();
  }

  private void deleteByVector(List<Written> files, double share) throws IOException {
    BaseDVFileWriter writer =
        new BaseDVFileWriter(Tables.files(table, FileFormat.PUFFIN), path -> null);
    try (writer) {
      for (Written written : files) {
        for (int position : victims(written, share)) {
          writer.delete(
              written.file().location(), position, table.spec(), written.file().partition());
        }
      }
    }
    RowDelta delta = table.newRowDelta();
    writer.result().deleteFiles().forEach(delta::addDeletes);
    delta.commit();
  }

  private int[] victims(Written written, double share) {
    return IntStream.range(0, Math.toIntExact(written.file().recordCount()))
        .filter(position -> random.nextDouble() < share && !written.spared().get(position))
        .toArray();
  }

  private static Record row(LineItem item) {
    Object[] values = {
      item.getOrderKey(),
      item.getPartKey(),
      item.getSupplierKey(),
      item.getLineNumber(),
      BigDecimal.valueOf(item.getQuantity() * 100, 2),
      BigDecimal.valueOf(item.getExtendedPriceInCents(), 2),
      BigDecimal.valueOf(item.getDiscountPercent(), 2),
      BigDecimal.valueOf(item.getTaxPercent(), 2),
      item.getReturnFlag(),
      item.getStatus(),
      LocalDate.ofEpochDay(item.getShipDate()),
      LocalDate.ofEpochDay(item.getCommitDate()),
      LocalDate.ofEpochDay(item.getReceiptDate()),
      item.getShipInstructions(),
      item.getShipMode(),
      item.getComment()
    };
    Record row = GenericRecord.create(SCHEMA);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }
}
