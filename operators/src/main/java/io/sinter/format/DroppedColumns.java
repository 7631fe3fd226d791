package io.sinter.format;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.delta.schema.DeltaColumns;
import io.sinter.format.bind.StoredField;
import io.sinter.io.IoParallelism;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data files that still store a column which the table has dropped. It reads each file's
 * schema once, and none if no column was ever dropped.
 */
@Internal
public final class DroppedColumns {
  private final FileIO io;
  private final @Nullable DeltaColumns delta;
  private final IntPredicate dropped;
  private final boolean wereDropped;
  private final Map<String, Boolean> known = new ConcurrentHashMap<>();

  public DroppedColumns(TableView table) {
    this.io = table.io();
    this.delta = table.deltaColumns();
    this.dropped = ids(table);
    this.wereDropped = IntStream.rangeClosed(1, table.metadata().lastColumnId()).anyMatch(dropped);
  }

  /** Ids are handed out in turn, so this holds even after old schemas have been removed. */
  static IntPredicate ids(TableView table) {
    Set<Integer> current = TypeUtil.indexById(table.metadata().schema().asStruct()).keySet();
    int lastId = table.metadata().lastColumnId();
    int firstId = table.isDelta() ? DeltaColumns.IGNORED : 1;
    return id -> id >= firstId && id <= lastId && !current.contains(id);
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
      holds = read(file);
      known.put(file.location(), holds);
    }
    return holds;
  }

  private boolean read(DataFile file) {
    if (delta != null) {
      return StoredFields.root(io, file).filter(root -> hasDropped(root, null, delta)).isPresent();
    }
    Set<Integer> ids = StoredFields.ids(io, file);
    return ids.isEmpty() || ids.stream().anyMatch(dropped::test);
  }

  private static boolean hasDropped(
      StoredField stored, Types.@Nullable NestedField field, DeltaColumns delta) {
    for (int i = 0; i < stored.children().size(); i++) {
      StoredField child = stored.children().get(i);
      Integer id;
      if (field == null || field.type().isStructType()) {
        id = delta.idOf(field == null ? null : field.fieldId(), child.name(), child.id());
      } else {
        List<Types.NestedField> parts =
            field.type().isNestedType() ? field.type().asNestedType().fields() : List.of();
        id = i < parts.size() ? Integer.valueOf(parts.get(i).fieldId()) : null;
      }
      Types.NestedField known = id == null ? null : delta.schema().findField(id);
      if (known == null
          ? Objects.equals(id, DeltaColumns.DROPPED)
          : hasDropped(child, known, delta)) {
        return true;
      }
    }
    return false;
  }
}
