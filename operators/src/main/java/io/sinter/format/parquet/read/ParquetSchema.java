package io.sinter.format.parquet.read;

import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.Leaf;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.SchemaElement;
import org.apache.iceberg.shaded.org.apache.parquet.format.Type;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;

/** The schema in a footer, as Parquet's library understands it. */
record ParquetSchema(
    List<SchemaElement> elements, MessageType type, List<Leaf> leaves, List<Type> physicalTypes) {
  /** Far beyond any real table, and far within what recursion over a schema can afford. */
  private static final int MAX_DEPTH = 200;

  static ParquetSchema of(List<SchemaElement> elements) throws IOException {
    checkTree(elements);
    MessageType type;
    try {
      type =
          new ParquetMetadataConverter()
              .fromParquetMetadata(new FileMetaData(1, elements, 0, List.of()))
              .getFileMetaData()
              .getSchema();
    } catch (RuntimeException e) {
      throw new ParquetDecodingException("its schema is malformed", e);
    }
    return new ParquetSchema(
        elements,
        type,
        type.getColumns().stream().map(Leaf::of).toList(),
        elements.stream().skip(1).map(SchemaElement::getType).filter(Objects::nonNull).toList());
  }

  /** The list must be one whole tree, in which a name tells a field from its siblings. */
  private static void checkTree(List<SchemaElement> elements) {
    record Open(int children, Set<String> names) {}
    Deque<Open> open = new ArrayDeque<>();
    for (int i = 0; i < elements.size(); i++) {
      SchemaElement element = elements.get(i);
      if (i > 0 && open.isEmpty()) {
        throw new ParquetDecodingException("its schema has fields outside the root");
      } else if (i > 0 && !open.element().names().add(element.name)) {
        throw new UnsupportedFileException(
            "it has two columns named " + element.name, UnsupportedFileException.REWRITE_ELSEWHERE);
      }
      if (i == 0 || !element.isSetType()) {
        open.push(new Open(element.num_children, new HashSet<>()));
      }
      if (open.size() > MAX_DEPTH) {
        throw new ParquetDecodingException("its schema is over " + MAX_DEPTH + " levels deep");
      }
      while (!open.isEmpty() && open.element().names().size() == open.element().children()) {
        open.pop();
      }
    }
    if (!open.isEmpty()) {
      throw new ParquetDecodingException("its schema lacks fields that it counts");
    }
  }
}
