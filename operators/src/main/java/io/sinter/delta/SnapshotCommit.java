package io.sinter.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.TableDefinition;
import io.sinter.delta.log.VectorDescriptor;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.LiveFile;
import io.sinter.delta.schema.FileStatistics;
import io.sinter.delta.schema.PartitionValues;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.StructLikeMap;
import org.jspecify.annotations.Nullable;

/**
 * Turns a snapshot that was staged on a Delta table into the actions that do the same. A file whose
 * deletion vector changes is removed, and added again with the new one.
 */
final class SnapshotCommit {
  private final DeltaVersion base;
  private final TableDefinition table;
  private final PartitionValues partitions;
  private final FileStatistics statistics;
  private final LogCommit commit;

  /** By spec: an {@code add} that the commit removes from each partition. */
  private final Map<Integer, StructLikeMap<JsonNode>> siblings = new HashMap<>();

  private SnapshotCommit(DeltaVersion base, Snapshot staged) {
    this.base = base;
    this.table = base.definition();
    this.partitions = new PartitionValues(base.columns());
    this.statistics = new FileStatistics(base.columns());
    Map<String, String> receipt = new HashMap<>(staged.summary());
    receipt.keySet().removeIf(key -> !key.startsWith("sinter."));
    boolean dataChange = !staged.operation().equals(DataOperations.REPLACE);
    String change = receipt.containsValue("fsck") ? "FSCK" : "DELETE";
    this.commit = new LogCommit(base, dataChange ? change : "OPTIMIZE", receipt, dataChange);
  }

  @SuppressWarnings("deprecation") // Their successor is not in every release.
  static LogCommit of(DeltaVersion base, Snapshot staged, FileIO io) {
    SnapshotCommit translation = new SnapshotCommit(base, staged);
    Set<String> gone = new HashSet<>();
    staged.removedDataFiles(io).forEach(file -> gone.add(file.location()));
    Map<String, DeleteFile> vectors = new HashMap<>();
    staged.addedDeleteFiles(io).forEach(vector -> vectors.put(vector.referencedDataFile(), vector));
    Set<String> touched = new HashSet<>(gone);
    touched.addAll(vectors.keySet());
    staged.removedDeleteFiles(io).forEach(vector -> touched.add(vector.referencedDataFile()));

    Set<String> names = touched.stream().map(SnapshotCommit::name).collect(Collectors.toSet());
    List<LiveFile> named =
        base.files().filter(file -> names.contains(name(file.add().key().path()))).toList();
    for (FileEntries.Entry entry : new FileEntries(base).of(named)) {
      String location = entry.data().location();
      if (touched.contains(location)) {
        translation.remove(entry);
      }
      if (touched.contains(location) && !gone.contains(location)) {
        translation.keep(entry, vectors.remove(location));
      }
    }
    staged
        .addedDataFiles(io)
        .forEach(file -> translation.add(file, vectors.remove(file.location())));
    if (!vectors.isEmpty()) {
      throw new IllegalStateException("A deletion vector is for no live file: " + vectors.keySet());
    }
    return translation.commit;
  }

  private static String name(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private void remove(FileEntries.Entry entry) {
    commit.remove(entry.live().add());
    JsonNode add = entry.live().add().fields();
    JsonNode other = siblings(entry.data()).put(entry.data().partition(), add);
    if (other != null && !partitions.offsets(other).equals(partitions.offsets(add))) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot merge %s with %s: only one of them has an offset in a timestamp of its partition"
              .formatted(add.path("path").asText(), other.path("path").asText()));
    }
  }

  private StructLikeMap<JsonNode> siblings(DataFile file) {
    return siblings.computeIfAbsent(
        file.specId(), id -> StructLikeMap.create(partitions.specs().get(id).partitionType()));
  }

  private void keep(FileEntries.Entry entry, @Nullable DeleteFile vector) {
    ObjectNode add = entry.live().add().fields();
    ObjectNode stats = FileStatistics.of(add).put("numRecords", entry.data().recordCount());
    if (vector == null) {
      // Rows come back that the bounds need not cover.
      stats.retain("numRecords");
    }
    add.remove("deletionVector");
    commit.add(with(add, stats, vector));
  }

  private void add(DataFile file, @Nullable DeleteFile vector) {
    String path = base.log().relativeUri(file.location());
    ObjectNode add = LogJson.object().put("path", path);
    add.set(
        "partitionValues",
        Objects.requireNonNull(siblings(file).get(file.partition()), path).path("partitionValues"));
    add.put("size", file.fileSizeInBytes());
    if (path.startsWith(DataLocations.CHANGE_DATA + "/")) {
      commit.addChangeFile(add);
      return;
    }
    add.put("modificationTime", Instant.now().toEpochMilli());
    if (table.icebergCompatVersion() > 0) {
      add.putObject("tags")
          .put(DeltaOperations.COMPAT_TAG, String.valueOf(table.icebergCompatVersion()));
    }
    commit.add(with(add, statistics.toStats(file, table, base.clusteringColumns()), vector));
  }

  private ObjectNode with(ObjectNode add, ObjectNode stats, @Nullable DeleteFile vector) {
    if (table.supports("deletionVectors")) {
      stats.put("tightBounds", vector == null);
    }
    if (vector != null) {
      add.set(
          "deletionVector",
          VectorDescriptor.ofBlob(
                  vector.location(),
                  vector.contentOffset(),
                  vector.contentSizeInBytes(),
                  vector.recordCount())
              .toJson());
    }
    return add.put("stats", LogJson.text(stats));
  }
}
