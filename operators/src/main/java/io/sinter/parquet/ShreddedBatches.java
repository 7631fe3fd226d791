package io.sinter.parquet;

import io.sinter.Internal;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.parquet.ParquetValueWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/** Batches made from Iceberg's generic records, by the writer that Iceberg has for them. */
@Internal
public final class ShreddedBatches extends Batches {
  private static final int BATCH_BYTES = 8 << 20;

  private final Iterator<Record> records;
  private final ParquetValueWriter<Record> shredder;
  private final Collector[] collectors;
  private long bytes;

  public ShreddedBatches(Iterator<Record> records, Columns columns) {
    this.records = records;
    this.collectors = new Collector[columns.size()];
    Map<ColumnDescriptor, Collector> byPath = new HashMap<>();
    for (int i = 0; i < collectors.length; i++) {
      collectors[i] = new Collector(columns.leaf(i));
      byPath.put(columns.leaf(i).descriptor(), collectors[i]);
    }
    this.shredder = GenericParquetWriter.create(columns.schema(), columns.type());
    shredder.setColumnStore(new Store(byPath));
  }

  @Override
  public int next(int maxRows) {
    for (Collector collector : collectors) {
      collector.clear();
    }
    bytes = 0;
    int rows = 0;
    while (rows < maxRows && bytes < BATCH_BYTES && records.hasNext()) {
      shredder.write(0, records.next());
      rows++;
    }
    return rows;
  }

  @Override
  @Nullable Slice read(int leaf) {
    Collector collector = collectors[leaf];
    if (!collector.unread) {
      return null;
    }
    collector.unread = false;
    collector.slice.present = collector.slice.scratch.count;
    collector.slice.useScratch();
    return collector.slice;
  }

  private final class Collector implements ColumnWriter {
    private final Leaf leaf;
    private final Slice slice = new Slice(16);
    private boolean unread;

    Collector(Leaf leaf) {
      this.leaf = leaf;
    }

    void clear() {
      slice.entries = 0;
      slice.scratch.clear();
      unread = true;
    }

    @Override
    public void writeNull(int rep, int def) {
      if (slice.entries == slice.capacity()) {
        slice.grow();
      }
      slice.reps[slice.entries] = rep;
      slice.defs[slice.entries++] = def;
      bytes += Long.BYTES;
    }

    @Override
    public void write(long value, int rep, int def) {
      writeNull(rep, def);
      slice.scratch.add(leaf, value);
    }

    @Override
    public void write(int value, int rep, int def) {
      write((long) value, rep, def);
    }

    @Override
    public void write(boolean value, int rep, int def) {
      write(value ? 1L : 0L, rep, def);
    }

    @Override
    public void write(float value, int rep, int def) {
      write((long) Float.floatToRawIntBits(value), rep, def);
    }

    @Override
    public void write(double value, int rep, int def) {
      write(Double.doubleToRawLongBits(value), rep, def);
    }

    @Override
    public void write(Binary value, int rep, int def) {
      writeNull(rep, def);
      slice.scratch.add(leaf, value.getBytesUnsafe(), 0, value.length());
      bytes += value.length();
    }

    @Override
    public long getBufferedSizeInMemory() {
      return slice.scratch.plainSize(leaf);
    }

    @Override
    public void close() {}
  }

  /** Iceberg's writer asks a store for nothing but its columns. */
  private record Store(Map<ColumnDescriptor, Collector> byPath) implements ColumnWriteStore {
    @Override
    public ColumnWriter getColumnWriter(ColumnDescriptor path) {
      return Objects.requireNonNull(byPath.get(path));
    }

    @Override
    public long getBufferedSize() {
      return byPath.values().stream().mapToLong(Collector::getBufferedSizeInMemory).sum();
    }

    @Override
    public long getAllocatedSize() {
      return getBufferedSize();
    }

    @Override
    public String memUsageString() {
      return getBufferedSize() + " bytes";
    }

    @Override
    public void flush() {}

    @Override
    public void endRecord() {}

    @Override
    public void close() {}
  }
}
