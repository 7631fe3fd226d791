package io.sinter.rewrite;

import io.sinter.catalog.TableView;
import io.sinter.disk.KeySpace;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.write.ColumnarWriter;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.TypeUtil;

/**
 * Estimates the most heap that a task holds at one time. It resolves deletes, copies and verifies
 * one after another, so it needs its bitmaps and the largest of these:
 *
 * <pre>
 * resolve, verify   reading + keys
 * copy              reading + writing
 * sort              sorters + the larger of reading and writing
 *
 * reading   24 MB of files ahead + two blocks of 4 MB a column, up to 48 MB
 * writing   a row group + 4 MB a column for its open page and dictionary, up to 96 MB,
 *           but at least half a row group
 * keys      64 bytes a key + the keys themselves + up to 32 MB to fill the key cache,
 *           up to key-memory
 * sorters   8 times the input and 64 bytes a row, up to twice 32 MB or half of key-memory
 * </pre>
 *
 * <p>Reading and writing shrink with a task that is too small to fill them. With default properties
 * a large copy needs at most 72 + 128 + 96 = 296 MB, so two fit the budget of a 1 GiB heap.
 */
final class TaskMemory {
  private static final long MB = 1 << 20;

  // The limits of ChunkStream.
  private static final long BLOCKS_PER_COLUMN = 8 * MB;
  private static final long MAX_BLOCKS = 48 * MB;

  private static final long OVERHEAD_PER_COLUMN = 4 * MB;

  /** How many times larger than in their files rows are taken to be, once decoded. */
  private static final long EXPANSION = 8;

  /** An entry's header, and its slot while the index doubles. */
  private static final long BYTES_PER_KEY = 64;

  private TaskMemory() {}

  static long estimate(TableView table, LiveFiles snapshot, Task task, KeySpace space) {
    long keyMemoryBytes = space.memoryBytes();
    List<DataFile> inputs = snapshot.data(task.group().files());
    List<DeleteFile> deletes = snapshot.deletesFor(inputs);
    long stored = size(inputs);
    long columns =
        TypeUtil.indexById(table.rowSchema().asStruct()).values().stream()
            .filter(field -> !field.type().isNestedType())
            .count();
    long reading =
        Math.min(
            ReadAhead.MAX_BYTES + Math.min(MAX_BLOCKS, columns * BLOCKS_PER_COLUMN),
            EXPANSION * (stored + size(deletes)));
    long filling =
        space.fillsCache()
            ? Math.min(space.sorterBytes(), BYTES_PER_KEY * rows(inputs) + EXPANSION * stored)
            : 0;
    long keys =
        task.kind() == TaskKind.MERGE ? 0 : Math.min(keyMemoryBytes, keys(deletes) + filling);
    long peak = reading + keys;
    if (task.kind() == TaskKind.REWRITE) {
      long rowGroup = rowGroup(table.metadata());
      // G1 gives each page of half a megabyte or more whole regions, and a few wide columns make
      // nothing but such pages.
      long overhead =
          Math.max(
              rowGroup / 2, Math.min(ColumnarWriter.MAX_OVERHEAD, columns * OVERHEAD_PER_COLUMN));
      long writing = Math.min(rowGroup + overhead, EXPANSION * stored);
      long sorter =
          Math.min(2L * space.sorterBytes(), EXPANSION * stored + BYTES_PER_KEY * rows(inputs));
      long copy = task.group().sorts() ? sorter + Math.max(reading, writing) : reading + writing;
      peak = Math.max(peak, copy);
    }
    // A bit for each row, once for the task and once for the gate. A sort has two more of each.
    int bitmaps = (deletes.isEmpty() ? 0 : 2) + (task.group().sorts() ? 4 : 0);
    return peak + rows(inputs) * bitmaps / Byte.SIZE;
  }

  private static long keys(List<DeleteFile> deletes) {
    List<DeleteFile> equalities = deletes.stream().filter(LiveFiles::isEquality).toList();
    return BYTES_PER_KEY * rows(equalities) + EXPANSION * size(equalities);
  }

  /** What the writer gathers before it writes. Avro's blocks are too small to count. */
  private static long rowGroup(TableMetadata table) {
    String format =
        table.property(
            TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT);
    return switch (FileFormat.fromString(format)) {
      case PARQUET ->
          table.propertyAsInt(
              TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES,
              TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES_DEFAULT);
      case ORC ->
          table.propertyAsLong(
              TableProperties.ORC_STRIPE_SIZE_BYTES, TableProperties.ORC_STRIPE_SIZE_BYTES_DEFAULT);
      default -> 0;
    };
  }

  private static long size(List<? extends ContentFile<?>> files) {
    return files.stream().mapToLong(file -> Math.max(0, file.fileSizeInBytes())).sum();
  }

  private static long rows(List<? extends ContentFile<?>> files) {
    return files.stream().mapToLong(file -> Math.max(0, file.recordCount())).sum();
  }
}
