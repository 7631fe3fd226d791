package io.sinter.format.bind;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;

/**
 * Requires the levels of a batch to describe rows. Each leaf has its own copy of the structs, lists
 * and maps above it, and in a damaged file the copies may differ, or continue a list that is empty.
 */
final class LevelCheck {
  /** The entries of one leaf, as far down as a parent that it shares with a neighbour. */
  private static final class Shape {
    private final int maxDef;
    private final int maxRep;
    private long entries;
    private long hash;

    Shape(MessageType type, String[] parent) {
      this.maxDef = type.getMaxDefinitionLevel(parent);
      this.maxRep = type.getMaxRepetitionLevel(parent);
    }

    void add(Leaf leaf, ColumnSlice slice) {
      boolean nulls = slice.hasNulls();
      if (maxDef == 0) {
        return;
      } else if (leaf.maxRep() == 0 && !nulls) {
        entries += slice.entries;
        return;
      }
      for (int i = 0; i < slice.entries; i++) {
        int rep = leaf.maxRep() == 0 ? 0 : slice.reps[i];
        int missing = nulls ? Math.max(0, maxDef - slice.defs[i]) : 0;
        if (rep <= maxRep) {
          entries++;
          if (rep > 0 || missing > 0) {
            hash = (hash ^ (entries << 20 | rep << 10 | missing)) * 0x9E3779B97F4A7C15L;
            hash ^= hash >>> 29;
          }
        }
      }
    }
  }

  private final SchemaLeaves columns;

  // For each leaf, what it shares with the one before, and with the one after.
  private final Shape[] before;
  private final Shape[] after;

  /** For each leaf and repetition level, the definition level at which that list has an entry. */
  private final int[][] entryDefs;

  private final int[] lastDefs;

  LevelCheck(SchemaLeaves columns) {
    this.columns = columns;
    this.before = new Shape[columns.size()];
    this.after = new Shape[columns.size()];
    this.entryDefs = new int[columns.size()][];
    this.lastDefs = new int[columns.size()];
    MessageType type = columns.type();
    for (int i = 0; i < columns.size(); i++) {
      before[i] = new Shape(type, parent(i, i - 1));
      after[i] = new Shape(type, parent(i, i + 1));
      String[] path = columns.leaf(i).descriptor().getPath();
      entryDefs[i] = new int[columns.leaf(i).maxRep() + 1];
      for (int depth = path.length; depth > 0; depth--) {
        String[] prefix = Arrays.copyOf(path, depth);
        if (type.getType(prefix).isRepetition(Repetition.REPEATED)) {
          entryDefs[i][type.getMaxRepetitionLevel(prefix)] = type.getMaxDefinitionLevel(prefix);
        }
      }
    }
  }

  private String[] parent(int leaf, int neighbour) {
    String[] path = columns.leaf(leaf).descriptor().getPath();
    return neighbour < 0 || neighbour == columns.size()
        ? new String[0]
        : Arrays.copyOf(
            path, Arrays.mismatch(path, columns.leaf(neighbour).descriptor().getPath()));
  }

  /** Leaves must be read in order. */
  void add(int index, ColumnSlice slice) {
    Leaf leaf = columns.leaf(index);
    before[index].add(leaf, slice);
    after[index].add(leaf, slice);
    boolean nulls = slice.hasNulls();
    for (int i = 0; leaf.maxRep() > 0 && i < slice.entries; i++) {
      int def = nulls ? slice.defs[i] : leaf.maxDef();
      if (Math.min(def, lastDefs[index]) < entryDefs[index][slice.reps[i]]) {
        throw new ParquetDecodingException("column " + name(index) + " continues an empty list");
      }
      lastDefs[index] = def;
    }
  }

  /** After the leaf's last entries in a batch. */
  void end(int index) {
    if (index > 0
        && (before[index].entries != after[index - 1].entries
            || before[index].hash != after[index - 1].hash)) {
      throw new ParquetDecodingException(
          "columns %s and %s disagree on the shape of a row"
              .formatted(name(index - 1), name(index)));
    }
  }

  private String name(int index) {
    return columns.schema().findColumnName(columns.leaf(index).fieldId());
  }
}
