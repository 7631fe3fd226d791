package io.sinter.parquet;

import io.sinter.Internal;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.SchemaElement;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Types.NestedField;

/** A schema as Parquet's leaves. One thread uses it for many files. */
@Internal
public final class Columns {
  /** Bounds the cache, should every file have a schema of its own. */
  private static final int MAX_BINDINGS = 64;

  private record Bound(List<SchemaElement> fileSchema, List<Binding.Source> sources) {}

  private final Schema schema;
  private final MessageType type;
  private final List<Leaf> leaves;
  private final List<NestedField> roots = new ArrayList<>();
  private final Deque<Bound> bindings = new ArrayDeque<>();

  public Columns(Schema schema) {
    this.schema = schema;
    this.type = ParquetSchemaUtil.convert(schema, "table");
    this.leaves = type.getColumns().stream().map(Leaf::of).toList();
    for (Leaf leaf : leaves) {
      roots.add(schema.findField(type.getType(leaf.descriptor().getPath()[0]).getId().intValue()));
    }
  }

  public Schema schema() {
    return schema;
  }

  MessageType type() {
    return type;
  }

  int size() {
    return leaves.size();
  }

  Leaf leaf(int index) {
    return leaves.get(index);
  }

  /** The top-level field that a leaf is, or lies in. */
  NestedField root(int index) {
    return roots.get(index);
  }

  List<Binding.Source> bind(List<SchemaElement> fileSchema) throws IOException {
    for (Bound bound : bindings) {
      if (bound.fileSchema().equals(fileSchema)) {
        return bound.sources();
      }
    }
    ParquetMetadata empty =
        new ParquetMetadataConverter()
            .fromParquetMetadata(new FileMetaData(1, fileSchema, 0, List.of()));
    List<Binding.Source> sources = Binding.of(type, empty.getFileMetaData().getSchema());
    if (bindings.size() == MAX_BINDINGS) {
      bindings.removeLast();
    }
    bindings.addFirst(new Bound(fileSchema, sources));
    return sources;
  }
}
