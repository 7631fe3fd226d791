package io.sinter.parquet;

import com.dynatrace.hash4j.hashing.Hasher64;
import io.sinter.Internal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The hash of {@link RowHashes}, computed from a record. It walks the record itself, so a fault in
 * the writer that copied the record cannot cancel out.
 */
@Internal
public final class RecordHashes {
  /** One field on the way from the row to a leaf. */
  private record Step(
      Type parent, int index, boolean optional, int rep, @Nullable RecordHashes keyOrder) {}

  private final Columns columns;
  private final long seed;
  private final Hasher64 hasher;
  private final List<List<Step>> paths = new ArrayList<>();
  private final boolean sortMaps;
  private long hash;

  /** Takes a map's entries in the record's order, as {@link RowHashes} takes them in the file's. */
  public static RecordHashes of(Columns columns, long seed) {
    return new RecordHashes(columns, seed, false);
  }

  /**
   * For formats whose readers do not keep the order of a map. It differs from the other on maps.
   */
  public static RecordHashes ignoringMapOrder(Columns columns, long seed) {
    return new RecordHashes(columns, seed, true);
  }

  private RecordHashes(Columns columns, long seed, boolean sortMaps) {
    this.sortMaps = sortMaps;
    this.columns = columns;
    this.seed = seed;
    this.hasher = RowHashes.hasher(seed);
    findPaths(columns.schema().asStruct(), List.of(), 0);
  }

  private void findPaths(Type type, List<Step> path, int repAbove) {
    if (!type.isNestedType()) {
      paths.add(path);
      return;
    }
    int rep = type.isStructType() ? repAbove : repAbove + 1;
    List<NestedField> fields = type.asNestedType().fields();
    RecordHashes keyOrder =
        sortMaps && type.isMapType()
            ? ignoringMapOrder(new Columns(new Schema(fields.get(0))), seed)
            : null;
    for (int i = 0; i < fields.size(); i++) {
      List<Step> longer = new ArrayList<>(path);
      longer.add(new Step(type, i, fields.get(i).isOptional(), rep, keyOrder));
      findPaths(fields.get(i).type(), longer, rep);
    }
  }

  public long hash(StructLike record) {
    hash = RowHashes.start(seed);
    for (int leaf = 0; leaf < paths.size(); leaf++) {
      descend(leaf, 0, record, 0, 0);
    }
    return hash;
  }

  private void descend(int leaf, int depth, Object node, int rep, int def) {
    List<Step> path = paths.get(leaf);
    if (depth == path.size()) {
      addValue(columns.leaf(leaf), node, rep, def);
      return;
    }
    Step step = path.get(depth);
    if (step.parent().isStructType()) {
      enter(leaf, depth, ((StructLike) node).get(step.index(), Object.class), rep, def);
      return;
    }
    Collection<?> children = node instanceof Map<?, ?> map ? side(map, step) : (List<?>) node;
    if (children.isEmpty()) {
      hash = RowHashes.withLevels(hash, rep, def);
    }
    int childRep = rep;
    for (Object child : children) {
      enter(leaf, depth, child, childRep, def + 1);
      childRep = step.rep();
    }
  }

  private static Collection<?> side(Map<?, ?> map, Step step) {
    RecordHashes keyOrder = step.keyOrder();
    if (keyOrder == null) {
      return step.index() == 0 ? map.keySet() : map.values();
    }
    return map.entrySet().stream()
        .sorted(Comparator.comparingLong(entry -> keyOrder.hashOfOnlyField(entry.getKey())))
        .map(entry -> step.index() == 0 ? entry.getKey() : entry.getValue())
        .toList();
  }

  private long hashOfOnlyField(Object value) {
    hash = RowHashes.start(seed);
    for (int leaf = 0; leaf < paths.size(); leaf++) {
      enter(leaf, 0, value, 0, 0);
    }
    return hash;
  }

  private void enter(int leaf, int depth, @Nullable Object child, int rep, int def) {
    if (child == null) {
      hash = RowHashes.withLevels(hash, rep, def);
    } else {
      descend(leaf, depth + 1, child, rep, paths.get(leaf).get(depth).optional() ? def + 1 : def);
    }
  }

  private void addValue(Leaf leaf, Object value, int rep, int def) {
    if (leaf.maxRep() > 0) {
      hash = RowHashes.withLevels(hash, rep, def);
    }
    long word =
        leaf.isBytes()
            ? hasher.hashBytesToLong(Scalars.bytes(leaf, value))
            : leaf.canonical(Scalars.number(leaf, value));
    hash = RowHashes.withValue(hash, word);
  }
}
