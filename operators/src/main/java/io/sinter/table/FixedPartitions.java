package io.sinter.table;

import io.sinter.Internal;
import io.sinter.table.SinterException.Code;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a manifest whose {@code fixed} partition values Iceberg would misread.
 *
 * <p>Since 1.9, Iceberg's Java library puts a length before each such value, which Avro's encoding
 * does not have. It can read no manifest without those lengths, and no other library one with them.
 */
@Internal
public final class FixedPartitions {
  private FixedPartitions() {}

  public static void check(TableView table, ManifestFile manifest) {
    List<NestedField> fixed =
        table.spec(manifest.partitionSpecId()).partitionType().fields().stream()
            .filter(field -> field.type().typeId() == TypeID.FIXED)
            .toList();
    NestedField plain = fixed.isEmpty() ? null : withoutLength(table, manifest, fixed);
    if (plain != null) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          ("Cannot read %s: it stores fixed partition field %s as Iceberg for Java did before 1.9"
                  + " and other libraries do, which Iceberg for Java now misreads. Maintain the"
                  + " table with the engine that wrote it")
              .formatted(manifest.path(), plain.name()));
    }
  }

  /** Reads by Avro's rules as far as the first value, which tells. */
  private static @Nullable NestedField withoutLength(
      TableView table, ManifestFile manifest, List<NestedField> fixed) {
    NestedField partition =
        NestedField.required(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, StructType.of(fixed));
    try (CloseableIterable<Record> entries =
        Avro.read(table.io().newInputFile(manifest.path()))
            .project(new Schema(NestedField.required(2, "data_file", StructType.of(partition))))
            .createResolvingReader(PlannedDataReader::create)
            .build()) {
      for (Record entry : entries) {
        Record values = entry.get(0, Record.class).get(0, Record.class);
        for (int i = 0; i < fixed.size(); i++) {
          if (values.get(i) instanceof byte[] value) {
            return startsWithLength(value) ? null : fixed.get(i);
          }
        }
      }
      return null;
    } catch (IOException | RuntimeException notByAvrosRules) {
      // Either it has the lengths, or Iceberg's reader is about to fail on it as well.
      return null;
    }
  }

  /** Avro writes a length doubled, seven bits to a byte. */
  private static boolean startsWithLength(byte[] value) {
    int doubled = 2 * value.length;
    return value.length == 0 || value[0] == (byte) (doubled < 0x80 ? doubled : doubled | 0x80);
  }
}
