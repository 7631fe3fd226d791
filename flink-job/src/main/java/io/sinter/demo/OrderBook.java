package io.sinter.demo;

import static org.apache.iceberg.types.Types.NestedField.required;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;

/** The application that owns the orders. It writes and reads them with Iceberg's classes alone. */
final class OrderBook {
  static final int HOT_REGION = 7;
  static final Schema SCHEMA =
      new Schema(
          required(1, "order_id", Types.LongType.get()),
          required(2, "region_id", Types.IntegerType.get()),
          required(3, "amount", Types.LongType.get()));
  static final PartitionSpec SPEC = PartitionSpec.builderFor(SCHEMA).identity("region_id").build();
  private static final Schema KEY = SCHEMA.select("order_id");
  private static final long AMOUNT_PER_NUMBER = 25;

  /** What a query returns: the order numbers, sorted and with any repeats, and their amount. */
  record Answer(List<Long> orders, long total) {
    long duplicates() {
      return orders.size() - orders.stream().distinct().count();
    }
  }

  private record Position(String file, long row) {}

  private final Table table;
  private final Map<Long, Position> positions = new HashMap<>();

  OrderBook(Table table) {
    this.table = table;
  }

  /** Region 8 has half of the orders, region 9 a fifth, and the hot region the rest. */
  static int region(long order) {
    long digit = order % 10;
    return digit < 5 ? 8 : digit < 7 ? 9 : HOT_REGION;
  }

  /** Commits one file for each region. */
  void add(List<Long> orders) {
    AppendFiles append = table.newAppend();
    orders.stream()
        .map(OrderBook::region)
        .distinct()
        .map(region -> write(orders.stream().filter(order -> region(order) == region).toList()))
        .forEach(append::appendFile);
    append.commit();
  }

  private DataFile write(List<Long> orders) {
    PartitionKey partition = partition(orders);
    EncryptedOutputFile file = newFile(partition);
    DataWriter<Record> writer = new RecordWriters(table, partition).data(file);
    try (writer) {
      for (int row = 0; row < orders.size(); row++) {
        writer.write(row(orders.get(row)));
        positions.put(orders.get(row), new Position(file.encryptingOutputFile().location(), row));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDataFile();
  }

  /** Deletes orders of one region as a CDC stream does: by key. */
  DeleteFile deleteByKey(List<Long> orders) {
    PartitionKey partition = partition(orders);
    EqualityDeleteWriter<Record> writer =
        new RecordWriters(table, partition).equalityDeletes(newFile(partition), KEY, 1);
    try (writer) {
      orders.forEach(order -> writer.write(GenericRecord.create(KEY).copy("order_id", order)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return commit(writer.toDeleteFile());
  }

  /** Deletes orders of one region as a DELETE statement does: by where they were written. */
  DeleteFile deleteByPosition(List<Long> orders) {
    PartitionKey partition = partition(orders);
    PositionDeleteWriter<Record> writer =
        new RecordWriters(table, partition).positionDeletes(newFile(partition));
    try (writer) {
      orders.stream()
          .map(order -> Objects.requireNonNull(positions.get(order)))
          .sorted(Comparator.comparing(Position::file).thenComparingLong(Position::row))
          .forEach(at -> writer.write(PositionDelete.<Record>create().set(at.file(), at.row())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return commit(writer.toDeleteFile());
  }

  private DeleteFile commit(DeleteFile file) {
    table.newRowDelta().addDeletes(file).commit();
    return file;
  }

  void tag(String name) {
    table.manageSnapshots().createTag(name, table.currentSnapshot().snapshotId()).commit();
  }

  /** Queries a branch or a tag. */
  Answer query(String ref) {
    table.refresh();
    List<Long> orders = new ArrayList<>();
    long total = 0;
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(table.snapshot(ref).snapshotId()).build()) {
      for (Record row : rows) {
        orders.add((Long) row.getField("order_id"));
        total += (Long) row.getField("amount");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new Answer(orders.stream().sorted().toList(), total);
  }

  private static Record row(long order) {
    return GenericRecord.create(SCHEMA)
        .copy("order_id", order, "region_id", region(order), "amount", order * AMOUNT_PER_NUMBER);
  }

  private static PartitionKey partition(List<Long> orders) {
    PartitionKey partition = new PartitionKey(SPEC, SCHEMA);
    partition.partition(row(orders.get(0)));
    return partition;
  }

  private EncryptedOutputFile newFile(PartitionKey partition) {
    return OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(partition);
  }
}
