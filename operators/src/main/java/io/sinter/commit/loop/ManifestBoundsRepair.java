package io.sinter.commit.loop;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.ManifestCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.GenericPartitionFieldSummary;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFile.PartitionFieldSummary;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.AvroIterable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Corrects the partition bounds that Iceberg lists for the manifests of a staged snapshot. A scan
 * skips a manifest by them, so wrong bounds hide rows and deletes.
 *
 * <p>When 1.10.0 removes files from a manifest, its binary bounds point into a buffer that the next
 * entry overwrites. It also orders UUIDs as signed numbers, and other libraries order them as
 * bytes. Where the two differ no bounds suit both, and the manifest is listed without any.
 */
final class ManifestBoundsRepair {
  private static final Set<TypeID> DOUBTFUL = EnumSet.of(TypeID.BINARY, TypeID.FIXED, TypeID.UUID);
  private static final Comparator<ByteBuffer> BYTES = Comparators.unsignedBytes();

  /** By manifest, since the next attempt lists the same ones. Empty stands for no bounds. */
  private final Map<String, Optional<List<PartitionFieldSummary>>> known = new HashMap<>();

  /** The location of a manifest list with the right bounds: the snapshot's own, or a new one. */
  String correctedList(TableView table, Snapshot staged) {
    Map<String, Optional<List<PartitionFieldSummary>>> corrections = new HashMap<>();
    for (ManifestFile manifest : ManifestCache.list(table, staged)) {
      if (Objects.equals(manifest.snapshotId(), staged.snapshotId())) {
        var right = known.computeIfAbsent(manifest.path(), path -> summaries(table, manifest));
        if (!right
            .map(ManifestBoundsRepair::bounds)
            .equals(Optional.of(bounds(manifest.partitions())))) {
          corrections.put(manifest.path(), right);
        }
      }
    }
    String list = staged.manifestListLocation();
    try {
      return corrections.isEmpty() ? list : copy(table, list, corrections);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<List<Optional<ByteBuffer>>> bounds(List<PartitionFieldSummary> summaries) {
    return summaries.stream()
        .map(s -> List.of(Optional.ofNullable(s.lowerBound()), Optional.ofNullable(s.upperBound())))
        .toList();
  }

  private static Optional<List<PartitionFieldSummary>> summaries(
      TableView table, ManifestFile manifest) {
    StructType type = table.spec(manifest.partitionSpecId()).partitionType();
    List<PartitionFieldSummary> summaries = new ArrayList<>(manifest.partitions());
    if (type.fields().stream().noneMatch(field -> DOUBTFUL.contains(field.type().typeId()))) {
      return Optional.of(summaries);
    }
    List<StructLike> tuples = tuples(table.io().newInputFile(manifest.path()), type);
    for (int i = 0; i < summaries.size(); i++) {
      TypeID id = type.fields().get(i).type().typeId();
      List<ByteBuffer> values = DOUBTFUL.contains(id) ? values(tuples, i) : List.of();
      if (!values.isEmpty()) {
        PartitionFieldSummary listed = summaries.get(i);
        ByteBuffer lower = Collections.min(values, BYTES);
        ByteBuffer upper = Collections.max(values, BYTES);
        if (id == TypeID.UUID
            && !(lower.equals(listed.lowerBound()) && upper.equals(listed.upperBound()))) {
          return Optional.empty();
        }
        summaries.set(
            i, new GenericPartitionFieldSummary(listed.containsNull(), false, lower, upper));
      }
    }
    return Optional.of(summaries);
  }

  private static List<ByteBuffer> values(List<StructLike> tuples, int position) {
    return tuples.stream()
        .map(tuple -> tuple.get(position, Object.class))
        .filter(Objects::nonNull)
        .map(v -> v instanceof UUID uuid ? UUIDUtil.convertToByteBuffer(uuid) : (ByteBuffer) v)
        .toList();
  }

  /** Removed entries count: other writers find them by the bounds when they look for conflicts. */
  private static List<StructLike> tuples(InputFile manifest, StructType type) {
    NestedField partition =
        NestedField.required(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, type);
    Schema entry = new Schema(NestedField.required(2, "data_file", StructType.of(partition)));
    List<StructLike> tuples = new ArrayList<>();
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, manifest).project(entry).build()) {
      entries.forEach(each -> tuples.add(each.get(0, StructLike.class).get(0, StructLike.class)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return tuples;
  }

  /** Iceberg has no public writer of manifest lists, so the list is copied in its own schema. */
  private static String copy(
      TableView table, String list, Map<String, Optional<List<PartitionFieldSummary>>> corrections)
      throws IOException {
    InputFile original = table.io().newInputFile(list);
    Map<String, String> header;
    try (AvroIterable<?> file = Avro.read(original).project(new Schema()).build()) {
      header = new HashMap<>(file.getMetadata());
    }
    header.keySet().removeIf(key -> key.startsWith("avro."));
    Schema schema = SchemaParser.fromJson(Objects.requireNonNull(header.get("iceberg.schema")));
    String location = list.replaceFirst("\\.avro$", "") + "-bounds.avro";
    try (CloseableIterable<Record> manifests =
            InternalData.read(FileFormat.AVRO, original).project(schema).build();
        FileAppender<Record> copy =
            InternalData.write(FileFormat.AVRO, table.io().newOutputFile(location))
                .schema(schema)
                .named("manifest_file")
                .meta(header)
                .build()) {
      for (Record manifest : manifests) {
        String path = manifest.getField(ManifestFile.PATH.name()).toString();
        if (corrections.containsKey(path)) {
          manifest.setField(
              ManifestFile.PARTITION_SUMMARIES.name(), corrections.get(path).orElse(null));
        }
        copy.add(manifest);
      }
    }
    return location;
  }
}
