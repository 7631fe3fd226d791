package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import io.sinter.format.column.StoredFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/** A file whose rows are taken apart into the leaves that Parquet would store for them. */
@Internal
public abstract class ShreddedFile extends StoredFile {
  /** One field of the file: its type in Parquet's terms, and the columns that it consists of. */
  public record Node(Type type, List<Node> children, int firstColumn, int endColumn) {}

  private final List<Leaf> leaves = new ArrayList<>();
  private @Nullable ShreddedColumn[] collected = {};
  private int nextColumn;

  /**
   * Adds some rows to the columns that are wanted.
   *
   * @return how many, or 0 at the end
   */
  public abstract int shred(List<Integer> columns) throws IOException;

  @Override
  public final @Nullable Part next(List<Integer> columns) throws IOException {
    if (leaves.isEmpty()) {
      schema().getColumns().forEach(column -> leaves.add(Leaf.of(column)));
    }
    collected = new ShreddedColumn[leaves.size()];
    columns.forEach(column -> collected[column] = new ShreddedColumn(leaves.get(column)));
    int rows = shred(columns);
    List<LeafReader> readers =
        columns.stream().map(column -> Objects.requireNonNull(collected[column]).reader()).toList();
    return rows == 0 ? null : new Part(rows, collectedBytes(), readers);
  }

  public final long collectedBytes() {
    long bytes = 0;
    for (ShreddedColumn column : collected) {
      bytes += column == null ? 0 : column.bytes();
    }
    return bytes;
  }

  /** Null unless it is wanted. */
  public final @Nullable ShreddedColumn column(Node leaf) {
    return collected[leaf.firstColumn()];
  }

  public final boolean isWanted(Node node) {
    for (int i = node.firstColumn(); i < node.endColumn(); i++) {
      if (collected[i] != null) {
        return true;
      }
    }
    return false;
  }

  /** For a null or an empty collection. */
  public final void addNulls(Node node, int rep, int def) {
    for (int i = node.firstColumn(); i < node.endColumn(); i++) {
      ShreddedColumn column = collected[i];
      if (column != null) {
        column.addNull(rep, def);
      }
    }
  }

  /** Leaves must be made in the order of the schema. */
  public final Node leaf(Type type, @Nullable Integer id) {
    return new Node(id == null ? type : type.withId(id), List.of(), nextColumn, ++nextColumn);
  }

  /** A struct if it has no mark, or else a list or map in Parquet's three levels. */
  public final Node group(
      Repetition repetition,
      String name,
      @Nullable Integer id,
      @Nullable LogicalTypeAnnotation mark,
      List<Node> children) {
    if (children.isEmpty()) {
      throw noParquetType(name, "a struct without fields");
    }
    Type[] fields = children.stream().map(Node::type).toArray(Type[]::new);
    Types.GroupBuilder<GroupType> group = Types.buildGroup(repetition).as(mark);
    Type type =
        mark == null
            ? group.addFields(fields).named(name)
            : group.addField(Types.repeatedGroup().addFields(fields).named("entry")).named(name);
    return new Node(
        id == null ? type : type.withId(id), children, children.get(0).firstColumn(), nextColumn);
  }

  public static MessageType message(Node root) {
    return new MessageType("row", root.type().asGroupType().getFields());
  }

  public static UnsupportedFileException noParquetType(String column, String type) {
    return new UnsupportedFileException(
        "its column %s is %s, which Iceberg has no type for".formatted(column, type),
        UnsupportedFileException.REWRITE_ELSEWHERE);
  }
}
