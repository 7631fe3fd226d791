package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Puts encoded rows together, for the formats that are written a row at a time. A struct is a list
 * of its fields, a list one of its elements, and a map one of its keys and values in turn. A value
 * is a {@code Long} or a {@code ByteBuffer}, as in {@link ColumnValues}.
 */
@Internal
public final class RowAssembler {
  private final SchemaLeaves columns;
  private final Node root;
  private final EntryCursor[] cursors;
  private int nextLeaf;

  /** A field, the definition level from which it is there, and the leaves that it consists of. */
  private record Node(
      Type type, int def, int rep, int firstLeaf, int endLeaf, List<Node> children) {}

  public RowAssembler(SchemaLeaves columns) {
    this.columns = columns;
    this.root = node(columns.schema().asStruct(), 0, 0);
    this.cursors = new EntryCursor[columns.size()];
  }

  private Node node(Type type, int def, int repAbove) {
    int first = nextLeaf;
    int entry = type.isListType() || type.isMapType() ? 1 : 0;
    List<Node> children = new ArrayList<>();
    if (type.isNestedType()) {
      for (NestedField field : type.asNestedType().fields()) {
        children.add(
            node(field.type(), def + entry + (field.isOptional() ? 1 : 0), repAbove + entry));
      }
    } else {
      nextLeaf++;
    }
    return new Node(type, def, repAbove + entry, first, nextLeaf, children);
  }

  /** Its buffers are valid as long as the row is. */
  public List<?> of(EncodedRows row) {
    Arrays.setAll(cursors, row::entries);
    return (List<?>) Objects.requireNonNull(read(root));
  }

  private @Nullable Object read(Node node) {
    EntryCursor first = cursors[node.firstLeaf()];
    if (node.children().isEmpty()) {
      Leaf leaf = columns.leaf(node.firstLeaf());
      if (!first.next(leaf)) {
        return null;
      }
      return leaf.isBytes() ? first.buffer() : (Object) first.number;
    }
    boolean repeats = !node.type().isStructType();
    int def = first.nextDef();
    List<@Nullable Object> children = new ArrayList<>();
    if (def < node.def() + (repeats ? 1 : 0)) {
      for (int leaf = node.firstLeaf(); leaf < node.endLeaf(); leaf++) {
        cursors[leaf].next(columns.leaf(leaf));
      }
      return def < node.def() ? null : children;
    }
    do {
      for (Node child : node.children()) {
        children.add(read(child));
      }
    } while (repeats && first.nextRep() == node.rep());
    return children;
  }
}
