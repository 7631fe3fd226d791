package io.sinter.io;

import io.sinter.Internal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The rows of a manifest list, for which Iceberg has no public writer. */
@Internal
public final class ManifestListRecords {
  /** Optional in Iceberg's schema of all versions, but not from version 2. */
  private static final List<NestedField> REQUIRED =
      List.of(
          ManifestFile.PATH,
          ManifestFile.LENGTH,
          ManifestFile.SPEC_ID,
          ManifestFile.MANIFEST_CONTENT,
          ManifestFile.SEQUENCE_NUMBER,
          ManifestFile.MIN_SEQUENCE_NUMBER,
          ManifestFile.SNAPSHOT_ID,
          ManifestFile.ADDED_FILES_COUNT,
          ManifestFile.EXISTING_FILES_COUNT,
          ManifestFile.DELETED_FILES_COUNT,
          ManifestFile.ADDED_ROWS_COUNT,
          ManifestFile.EXISTING_ROWS_COUNT,
          ManifestFile.DELETED_ROWS_COUNT);

  private ManifestListRecords() {}

  public static Schema schema(boolean withRowIds) {
    List<NestedField> fields = new ArrayList<>();
    REQUIRED.forEach(field -> fields.add(field.asRequired()));
    fields.add(ManifestFile.PARTITION_SUMMARIES);
    fields.add(ManifestFile.KEY_METADATA);
    if (withRowIds) {
      fields.add(ManifestFile.FIRST_ROW_ID);
    }
    return new Schema(fields);
  }

  public static FileAppender<Record> open(
      OutputFile file, Schema schema, Map<String, String> header) throws IOException {
    return InternalData.write(FileFormat.AVRO, file)
        .schema(schema)
        .named("manifest_file")
        .meta(header)
        .build();
  }

  public static Record of(Schema schema, ManifestFile file) {
    List<@Nullable Object> values =
        Arrays.asList(
            file.path(),
            file.length(),
            file.partitionSpecId(),
            file.content().id(),
            file.sequenceNumber(),
            file.minSequenceNumber(),
            file.snapshotId(),
            file.addedFilesCount(),
            file.existingFilesCount(),
            file.deletedFilesCount(),
            file.addedRowsCount(),
            file.existingRowsCount(),
            file.deletedRowsCount(),
            file.partitions(),
            file.keyMetadata(),
            file.firstRowId());
    Record record = GenericRecord.create(schema);
    for (int i = 0; i < record.size(); i++) {
      record.set(i, values.get(i));
    }
    return record;
  }
}
