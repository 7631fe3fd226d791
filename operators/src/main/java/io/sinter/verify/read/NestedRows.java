package io.sinter.verify.read;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * A file that a library reads as nested objects. A column's entries are found by following its path
 * through them, as Parquet would store them.
 */
abstract class NestedRows implements StoredRows {
  private final Map<Integer, ColumnTally> tallies = new HashMap<>();
  private final boolean isOutput;
  private List<ColumnDescriptor> descriptors = List.of();

  NestedRows(boolean isOutput) {
    this.isOutput = isOutput;
  }

  /** The next rows, or none at the end. */
  abstract List<?> nextRows(List<Integer> columns) throws IOException;

  /** A field of a struct, or of an entry of a list or map. Null if it is null. */
  abstract @Nullable Object child(Object parent, int index);

  /** The entries of a list or map. */
  abstract List<?> entries(Object collection, GroupType type);

  abstract void addValue(Object value, DecodedValues out);

  /** Lists and maps have three levels. A group without a mark is a struct. */
  static Type group(
      Repetition repetition, String name, @Nullable LogicalTypeAnnotation mark, List<Type> fields) {
    return mark == null
        ? new GroupType(repetition, name, fields)
        : Types.buildGroup(repetition)
            .as(mark)
            .addField(new GroupType(Repetition.REPEATED, "entries", fields))
            .named(name);
  }

  static Type withId(Type type, @Nullable Object id) {
    return id == null ? type : type.withId(Integer.parseInt(id.toString()));
  }

  @Override
  public final ColumnTally tally(int column) {
    return tallies.computeIfAbsent(
        column, each -> new ColumnTally(schema().getColumns().get(each).getPrimitiveType()));
  }

  @Override
  public final @Nullable Part next(List<Integer> columns) throws IOException {
    descriptors = descriptors.isEmpty() ? schema().getColumns() : descriptors;
    List<?> rows = nextRows(columns);
    return rows.isEmpty()
        ? null
        : new Part(rows.size(), columns.stream().<EntryReader>map(c -> new Walk(c, rows)).toList());
  }

  private final class Walk implements EntryReader {
    private final int column;
    private final ColumnDescriptor descriptor;
    private final List<?> rows;
    private final Deque<ColumnEntries> runs = new ArrayDeque<>();
    private final List<Type> path = new ArrayList<>();
    private final int[] indexes;
    private boolean walked;

    Walk(int column, List<?> rows) {
      this.column = column;
      this.descriptor = descriptors.get(column);
      this.rows = rows;
      this.indexes = new int[descriptor.getPath().length];
      Type node = schema();
      for (String name : descriptor.getPath()) {
        indexes[path.size()] = node.asGroupType().getFieldIndex(name);
        node = node.asGroupType().getType(name);
        path.add(node);
      }
    }

    @Override
    public @Nullable ColumnEntries read() {
      if (!walked) {
        walked = true;
        rows.forEach(row -> follow(row, 0, 0, 0, 0));
      }
      ColumnEntries run = runs.poll();
      if (run != null && isOutput) {
        tally(column).add(run);
      }
      return run;
    }

    /** From the node above {@code path[step]}, which lies in {@code lists} lists and maps. */
    private void follow(Object node, int step, int rep, int def, int lists) {
      if (step == path.size()) {
        ColumnEntries run = addEntry(rep, def);
        addValue(node, run.plain);
        run.present++;
      } else if (path.get(step).isRepetition(Repetition.REPEATED)) {
        List<?> entries = entries(node, path.get(step - 1).asGroupType());
        if (entries.isEmpty()) {
          addEntry(rep, def);
        }
        for (int i = 0; i < entries.size(); i++) {
          follow(entries.get(i), step + 1, i == 0 ? rep : lists + 1, def + 1, lists + 1);
        }
      } else {
        Object child = child(node, indexes[step]);
        if (child == null) {
          addEntry(rep, def);
        } else {
          boolean optional = path.get(step).isRepetition(Repetition.OPTIONAL);
          follow(child, step + 1, rep, optional ? def + 1 : def, lists);
        }
      }
    }

    private ColumnEntries addEntry(int rep, int def) {
      if (runs.isEmpty() || runs.getLast().count == runs.getLast().capacity()) {
        runs.add(new ColumnEntries(descriptor, Math.max(64, rows.size())));
      }
      ColumnEntries run = runs.getLast();
      if (run.reps.length > 0) {
        run.reps[run.count] = rep;
      }
      run.defs[run.count++] = def;
      return run;
    }
  }
}
