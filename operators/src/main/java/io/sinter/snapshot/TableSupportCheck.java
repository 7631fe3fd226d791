package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.util.EnumSet;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Refuses, by name and before anything is written, what a rewrite could not carry faithfully. */
@Internal
public final class TableSupportCheck {
  private static final int MAX_FORMAT_VERSION = 3;
  private static final Set<TypeID> REFUSED_TYPES =
      EnumSet.of(TypeID.VARIANT, TypeID.GEOMETRY, TypeID.GEOGRAPHY, TypeID.UNKNOWN);
  private static final String ORC_ON_V3 =
      "Iceberg's ORC reader cannot carry the row lineage of format version 3";

  private TableSupportCheck() {}

  public static void check(TableView table, LiveFiles files) {
    check(table, files, "compact");
  }

  /** For a refusal that says "Cannot", then the verb, then the table. */
  public static void check(TableView table, LiveFiles files, String verb) {
    try {
      checkTable(table, files);
    } catch (SinterException why) {
      throw new SinterException(
          why.code(), "Cannot " + verb + " " + table + ": " + why.getMessage());
    }
  }

  /** Iceberg loads a table of version 4, whose paths may be relative to its location. */
  public static void checkFormatVersion(TableView table) {
    int version = table.metadata().formatVersion();
    if (version > MAX_FORMAT_VERSION) {
      throw refuse("Cannot work on %s: format version %d is unknown".formatted(table, version));
    }
  }

  private static void checkTable(TableView table, LiveFiles files) {
    if (table.metadata().formatVersion() > MAX_FORMAT_VERSION) {
      throw refuse("format version " + table.metadata().formatVersion() + " is unknown");
    }
    if (table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw refuse("it is encrypted, and the new files would not be");
    }
    String format = table.properties().get(TableProperties.DEFAULT_FILE_FORMAT);
    if (table.isV3() && "orc".equalsIgnoreCase(format)) {
      throw refuse(ORC_ON_V3);
    }
    checkColumns(table.metadata().schema());
    files.data().forEach(TableSupportCheck::checkFile);
    files.deletes().forEach(TableSupportCheck::checkFile);
  }

  private static void checkColumns(Schema schema) {
    for (NestedField field : TypeUtil.indexById(schema.asStruct()).values()) {
      String column = "column " + schema.findColumnName(field.fieldId());
      if (REFUSED_TYPES.contains(field.type().typeId())) {
        throw refuse(column + " has type " + field.type() + ", which is not supported");
      }
      if (field.type().isStructType() && field.type().asStructType().fields().isEmpty()) {
        throw refuse(column + " is a struct without fields. Drop it, or add a field to it");
      }
      if (field.type().typeId() == TypeID.TIMESTAMP_NANO && field.initialDefault() != null) {
        throw refuse(column + " has a nanosecond default, which Iceberg misreads");
      }
    }
  }

  private static void checkFile(ContentFile<?> file) {
    String objection = objection(file);
    if (objection != null) {
      throw refuse(objection);
    }
  }

  /** Null if the file's entry gives no reason to refuse the table. */
  static @Nullable String objection(ContentFile<?> file) {
    if (file.keyMetadata() != null) {
      return file.location() + " is encrypted, and the new files would not be";
    }
    return file.recordCount() >= 0 && file.recordCount() <= Integer.MAX_VALUE
        ? null
        : "%s is listed with %d rows, outside 0 to %d"
            .formatted(file.location(), file.recordCount(), Integer.MAX_VALUE);
  }

  private static SinterException refuse(String why) {
    return new SinterException(Code.UNSUPPORTED_TABLE, why);
  }
}
