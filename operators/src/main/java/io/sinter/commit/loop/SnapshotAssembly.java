package io.sinter.commit.loop;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.ManifestListRecords;
import io.sinter.snapshot.ManifestCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.jspecify.annotations.Nullable;

/**
 * Makes a snapshot of given manifests, once for each attempt. Iceberg's updates would give the
 * files that they add new sequence numbers and row ids.
 */
@Internal
public final class SnapshotAssembly {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * A manifest to list.
   *
   * @param file as its writer or an earlier list described it
   * @param allAdded whether it is a copy of that file in which every entry counts as added
   */
  public record Listed(ManifestFile file, String path, long length, boolean allAdded) {
    public Listed(ManifestFile file) {
      this(file, file.path(), file.length(), false);
    }
  }

  private final TableOperations real;
  private final ManifestCache manifests;
  private final long snapshotId;
  private final @Nullable Long parentId;
  private final List<ManifestFile> kept;
  private final List<Listed> written;
  private final ManifestBoundsRepair bounds = new ManifestBoundsRepair();
  private boolean bounded;

  /** The manifests that are kept stay listed as they were. */
  public SnapshotAssembly(
      TableOperations real,
      ManifestCache manifests,
      long snapshotId,
      @Nullable Long parentId,
      List<ManifestFile> kept,
      List<Listed> written) {
    this.real = real;
    this.manifests = manifests;
    this.snapshotId = snapshotId;
    this.parentId = parentId;
    this.kept = kept;
    this.written = written;
  }

  /** Writes the manifest list, with the next sequence number and row ids of this base. */
  public Snapshot on(TableView base, String operation, Map<String, String> summary) {
    TableMetadata metadata = base.metadata();
    String list =
        real.metadataFileLocation("snap-%d-1-%s.avro".formatted(snapshotId, UUID.randomUUID()));
    ObjectNode json =
        JSON.createObjectNode()
            .put("snapshot-id", snapshotId)
            .put("sequence-number", metadata.nextSequenceNumber());
    Optional.ofNullable(parentId).ifPresent(id -> json.put("parent-snapshot-id", id));
    if (base.isV3()) {
      json.put("first-row-id", metadata.nextRowId());
    }
    long nextRowId = writeList(base, list, json);
    if (base.isV3()) {
      json.put("added-rows", nextRowId - metadata.nextRowId());
    }
    summary.forEach(json.putObject("summary").put("operation", operation)::put);
    json.put("timestamp-ms", InstantSource.system().millis())
        .put("schema-id", metadata.currentSchemaId())
        .put("manifest-list", list);
    json.put("manifest-list", bounds.correctedList(base, SnapshotParser.fromJson(json.toString())));
    Snapshot snapshot = SnapshotParser.fromJson(json.toString());
    if (!bounded) {
      ManifestCache.withLiveFiles(ManifestCache.list(base, snapshot)).stream()
          .filter(manifest -> manifest.snapshotId() == snapshotId)
          .forEach(manifest -> SnapshotDiff.checkLiveBounds(base, manifest, manifests));
      bounded = true;
    }
    return snapshot;
  }

  /** Returns the first row id that it leaves unused. */
  private long writeList(TableView base, String location, ObjectNode identity) {
    Schema schema = ManifestListRecords.schema(base.isV3());
    Map<String, String> header = new HashMap<>();
    identity.properties().forEach(field -> header.put(field.getKey(), field.getValue().asText()));
    header.put("format-version", String.valueOf(base.metadata().formatVersion()));
    List<Record> records = new ArrayList<>();
    written.forEach(
        each -> records.add(listed(schema, each, base.metadata().nextSequenceNumber())));
    kept.forEach(each -> records.add(ManifestListRecords.of(schema, each)));
    long nextRowId = base.metadata().nextRowId();
    try (FileAppender<Record> out =
        ManifestListRecords.open(base.io().newOutputFile(location), schema, header)) {
      for (Record record : records) {
        if (base.isV3()) {
          nextRowId = assignRowIds(record, nextRowId);
        }
        out.add(record);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return nextRowId;
  }

  /** Readers ignore even the row ids that entries state, if their manifest is listed with none. */
  private static long assignRowIds(Record manifest, long next) {
    String first = ManifestFile.FIRST_ROW_ID.name();
    if (manifest.getField(first) != null
        || !manifest
            .getField(ManifestFile.MANIFEST_CONTENT.name())
            .equals(ManifestContent.DATA.id())) {
      return next;
    }
    manifest.setField(first, next);
    return next
        + (Long) manifest.getField(ManifestFile.ADDED_ROWS_COUNT.name())
        + (Long) manifest.getField(ManifestFile.EXISTING_ROWS_COUNT.name());
  }

  private Record listed(Schema schema, Listed manifest, long sequenceNumber) {
    ManifestFile file = manifest.file();
    Record record = ManifestListRecords.of(schema, file);
    record.setField(ManifestFile.PATH.name(), manifest.path());
    record.setField(ManifestFile.LENGTH.name(), manifest.length());
    record.setField(ManifestFile.SNAPSHOT_ID.name(), snapshotId);
    record.setField(ManifestFile.SEQUENCE_NUMBER.name(), sequenceNumber);
    if (file.minSequenceNumber() < 0) {
      record.setField(ManifestFile.MIN_SEQUENCE_NUMBER.name(), sequenceNumber);
    }
    if (manifest.allAdded()) {
      record.setField(ManifestFile.ADDED_FILES_COUNT.name(), file.existingFilesCount());
      record.setField(ManifestFile.ADDED_ROWS_COUNT.name(), file.existingRowsCount());
      record.setField(ManifestFile.EXISTING_FILES_COUNT.name(), 0);
      record.setField(ManifestFile.EXISTING_ROWS_COUNT.name(), 0L);
    }
    return record;
  }
}
