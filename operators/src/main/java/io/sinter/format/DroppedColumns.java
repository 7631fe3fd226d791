package io.sinter.format;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;

/**
 * Finds the data files that still store a column which the table has dropped. It reads each file's
 * schema once, and none if no column was ever dropped.
 */
@Internal
public final class DroppedColumns {
  private final FileIO io;
  private final IntPredicate dropped;
  private final boolean wereDropped;
  private final Map<String, Boolean> known = new ConcurrentHashMap<>();

  public DroppedColumns(TableView table) {
    this.io = table.io();
    this.dropped = ids(table);
    this.wereDropped = IntStream.rangeClosed(1, table.metadata().lastColumnId()).anyMatch(dropped);
  }

  /** Ids are handed out in turn, so this holds even after old schemas have been removed. */
  static IntPredicate ids(TableView table) {
    Set<Integer> current = TypeUtil.indexById(table.metadata().schema().asStruct()).keySet();
    int lastId = table.metadata().lastColumnId();
    return id -> id > 0 && id <= lastId && !current.contains(id);
  }

  /** Looks at many files at once, so that {@link #areIn} need not wait for the store. */
  public void inspect(List<DataFile> files) {
    if (wereDropped) {
      IoParallelism.DEFAULT.all(
          files.stream().<Supplier<Boolean>>map(f -> () -> areIn(f)).toList());
    }
  }

  /** An imported file does not give all its fields ids, so it counts if any were dropped. */
  public boolean areIn(DataFile file) {
    if (!wereDropped) {
      return false;
    }
    Boolean holds = known.get(file.location());
    if (holds == null) {
      Set<Integer> ids = StoredFields.ids(io, file);
      holds = ids.isEmpty() || ids.stream().anyMatch(dropped::test);
      known.put(file.location(), holds);
    }
    return holds;
  }
}
