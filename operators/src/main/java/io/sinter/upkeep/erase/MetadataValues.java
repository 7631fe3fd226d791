package io.sinter.upkeep.erase;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.Receipt;
import io.sinter.snapshot.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Looks for rows' values in metadata: bounds and partitions in manifests, and paths in summaries.
 */
final class MetadataValues {
  private static final int STATUS_DELETED = 2;

  private final TableView table;
  private final PartialRows rows;

  /** The identity partition fields of the predicate's columns, in any spec. */
  private final List<PartitionField> identities;

  MetadataValues(TableView table, PartialRows rows) {
    Map<Integer, PartitionField> fields = new TreeMap<>();
    for (PartitionSpec spec : table.metadata().specs()) {
      spec.fields().stream()
          .filter(field -> field.transform().isIdentity() && rows.ids().contains(field.sourceId()))
          .forEach(field -> fields.put(field.fieldId(), field));
    }
    this.table = table;
    this.rows = rows;
    this.identities = List.copyOf(fields.values());
  }

  /**
   * Whether a manifest has an entry of a file with the values, or shows them itself. The entry of a
   * removed file keeps its bounds, even once the file is gone.
   *
   * @param inUse whether a snapshot lists the manifest, so that its live files have been read
   */
  boolean areInManifest(String location, boolean inUse, Predicate<String> holdingFile) {
    List<Types.NestedField> fields =
        new ArrayList<>(List.of(DataFile.FILE_PATH, DataFile.LOWER_BOUNDS, DataFile.UPPER_BOUNDS));
    if (!identities.isEmpty()) {
      List<Types.NestedField> values =
          identities.stream()
              .map(
                  field ->
                      optional(field.fieldId(), "p" + field.fieldId(), rows.type(field.sourceId())))
              .toList();
      fields.add(
          optional(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, Types.StructType.of(values)));
    }
    Schema entry =
        new Schema(
            required(0, "status", Types.IntegerType.get()),
            required(2, "data_file", Types.StructType.of(fields)));
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(location))
            .project(entry)
            .build()) {
      for (StructLike each : entries) {
        StructLike file = each.get(1, StructLike.class);
        boolean wasRead = inUse && each.get(0, Integer.class) != STATUS_DELETED;
        if (holdingFile.test(file.get(0, CharSequence.class).toString())
            || (!wasRead && (areIn(file, 1) || areIn(file, 2)))) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In an entry's partition, with one side of its bounds. */
  private boolean areIn(StructLike file, int side) {
    Map<Integer, Object> values = new HashMap<>();
    Map<?, ?> bounds = file.get(side, Map.class);
    for (int id : rows.ids()) {
      if (bounds != null && bounds.get(id) instanceof ByteBuffer bound) {
        values.put(id, Conversions.fromByteBuffer(rows.type(id), bound));
      }
    }
    StructLike partition = identities.isEmpty() ? null : file.get(3, StructLike.class);
    for (int i = 0; partition != null && i < identities.size(); i++) {
      Object value = partition.get(i, Object.class);
      if (value != null) {
        values.put(identities.get(i).sourceId(), value);
      }
    }
    return !values.isEmpty() && rows.match(values);
  }

  /** Only a partition's path brings a value into a metadata file. */
  boolean mayBeInSummaries() {
    return !identities.isEmpty();
  }

  /** Whether a summary names a matching partition, as Iceberg's and Sinter's receipts can. */
  boolean areInSummary(Snapshot snapshot) {
    return Stream.concat(
            Receipt.of(snapshot).map(Receipt::partition).stream(),
            Snapshots.summary(snapshot).keySet().stream()
                .filter(key -> key.startsWith(SnapshotSummary.CHANGED_PARTITION_PREFIX))
                .map(key -> key.substring(SnapshotSummary.CHANGED_PARTITION_PREFIX.length())))
        .anyMatch(this::areInPath);
  }

  private boolean areInPath(String path) {
    Map<Integer, Object> values = new HashMap<>();
    for (String part : StringUtils.split(path, '/')) {
      String name =
          URLDecoder.decode(StringUtils.substringBefore(part, "="), StandardCharsets.UTF_8);
      String text =
          URLDecoder.decode(StringUtils.substringAfter(part, "="), StandardCharsets.UTF_8);
      for (PartitionField field : identities) {
        if (field.name().equals(name) && !text.equals("null")) {
          values.put(field.sourceId(), parse(text, rows.type(field.sourceId())));
        }
      }
    }
    return !values.isEmpty() && rows.match(values);
  }

  /** The reverse of how Iceberg shows a partition's value. */
  private static Object parse(String text, Type type) {
    return switch (type.typeId()) {
      case TIME, TIMESTAMP, TIMESTAMP_NANO -> Literal.of(text).to(type).value();
      case BINARY, FIXED -> ByteBuffer.wrap(Base64.getDecoder().decode(text));
      default -> Conversions.fromPartitionString(type, text);
    };
  }
}
