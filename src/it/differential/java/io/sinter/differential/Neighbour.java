package io.sinter.differential;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.concurrent.Executors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** Changes and lists a table's metadata as another engine would, with Iceberg alone. */
record Neighbour(BaseTable table) {
  Map<String, Object> alter(JsonNode change) {
    TableMetadata base = table.operations().current();
    TableMetadata next =
        TableMetadata.buildFrom(base)
            .upgradeFormatVersion(change.get("version").asInt())
            .setCurrentSchema(
                SchemaParser.fromJson(change.get("schema").toString()),
                change.get("last_id").asInt())
            .setProperties(Driver.strings(change.get("properties")))
            .build();
    if (change.hasNonNull("order")) {
      next =
          next.replaceSortOrder(
              SortOrderParser.fromJson(next.schema(), change.get("order").toString()));
    }
    table.operations().commit(base, next);
    return Map.of();
  }

  /** Commits files that are written already, in one snapshot. */
  Map<String, Object> add(JsonNode files) {
    // Iceberg sleeps while it waits for its own pool, which would be half of the run's time.
    RowDelta delta = table.newRowDelta().scanManifestsWith(Executors.newDirectExecutorService());
    for (JsonNode file : files) {
      if (file.get("content").asText().equals("data")) {
        delta.addRows(
            DataFiles.builder(table.spec())
                .withPath(file.get("path").asText())
                .withPartition(partition(file))
                .withFileSizeInBytes(file.get("size").asLong())
                .withRecordCount(file.get("rows").asLong())
                .build());
      } else {
        delta.addDeletes(deleteFile(file));
      }
    }
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    delta.commit();
    return Map.of();
  }

  private DeleteFile deleteFile(JsonNode file) {
    FileMetadata.Builder builder =
        FileMetadata.deleteFileBuilder(table.spec())
            .withPath(file.get("path").asText())
            .withPartition(partition(file))
            .withFileSizeInBytes(file.get("size").asLong())
            .withRecordCount(file.get("rows").asLong());
    if (file.has("keys")) {
      return builder
          .ofEqualityDeletes(file.get("keys").valueStream().mapToInt(JsonNode::asInt).toArray())
          .build();
    }
    if (file.hasNonNull("target")) {
      builder.withReferencedDataFile(file.get("target").asText());
    }
    if (file.has("offset")) {
      builder
          .withContentOffset(file.get("offset").asLong())
          .withContentSizeInBytes(file.get("length").asLong());
    }
    return builder.ofPositionDeletes().build();
  }

  private PartitionData partition(JsonNode file) {
    Types.StructType type = table.spec().partitionType();
    PartitionData partition = new PartitionData(type);
    for (int i = 0; i < partition.size(); i++) {
      String value = file.get("partition").get(i).toString();
      partition.set(i, SingleValueParser.fromJson(type.fields().get(i).type(), value));
    }
    return partition;
  }

  List<DataFile> dataFiles() throws IOException {
    List<DataFile> files = new ArrayList<>();
    for (ManifestFile manifest : table.currentSnapshot().dataManifests(table.io())) {
      try (var reader = ManifestFiles.read(manifest, table.io(), table.specs())) {
        reader.forEach(file -> files.add(file.copy()));
      }
    }
    return files;
  }

  /** The manifest entries of the head. Which delete applies to which file is left to the caller. */
  List<Map<String, Object>> list() throws IOException {
    List<Map<String, Object>> entries = new ArrayList<>();
    dataFiles().forEach(file -> entries.add(entry(file)));
    for (ManifestFile manifest : table.currentSnapshot().deleteManifests(table.io())) {
      try (var reader = ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : reader) {
          Map<String, Object> entry = entry(file);
          entry.put("target", file.referencedDataFile());
          entry.put("offset", file.contentOffset());
          entry.put("length", file.contentSizeInBytes());
          entries.add(entry);
        }
      }
    }
    return entries;
  }

  private Map<String, Object> entry(ContentFile<?> file) {
    List<String> partition = new ArrayList<>();
    for (Types.NestedField field : table.spec().partitionType().fields()) {
      Type type = field.type();
      Object value = file.partition().get(partition.size(), type.typeId().javaClass());
      partition.add(value == null ? null : hex(Conversions.toByteBuffer(type, value)));
    }
    Map<String, Object> entry = new HashMap<>();
    entry.put("content", file.content().name());
    entry.put("path", file.location());
    entry.put("rows", file.recordCount());
    entry.put("sequence", file.dataSequenceNumber());
    entry.put("first_row_id", file.firstRowId());
    entry.put("partition", partition);
    entry.put("nulls", file.nullValueCounts() == null ? Map.of() : file.nullValueCounts());
    entry.put("lower", hex(file.lowerBounds()));
    entry.put("upper", hex(file.upperBounds()));
    return entry;
  }

  private static Map<Integer, String> hex(Map<Integer, ByteBuffer> bounds) {
    Map<Integer, String> shown = new HashMap<>();
    if (bounds != null) {
      bounds.forEach((id, bound) -> shown.put(id, hex(bound)));
    }
    return shown;
  }

  private static String hex(ByteBuffer bytes) {
    return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
  }
}
