package io.sinter.delta.log;

import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;

/**
 * The columns of a checkpoint. Kernel's own list lacks {@code clusteringProvider}. A tombstone
 * needs no partition values, and delta-rs 1.5 writes a null one so that it cannot be read.
 */
final class ActionTypes {
  private static final DataType TEXT = StringType.STRING;
  private static final DataType INT = IntegerType.INTEGER;
  private static final DataType LONG = LongType.LONG;
  private static final DataType FLAG = BooleanType.BOOLEAN;
  private static final DataType TEXTS = new ArrayType(TEXT, true);
  private static final DataType MAP = new MapType(TEXT, TEXT, true);

  private static final StructType FILE =
      new StructType()
          .add("path", TEXT)
          .add("size", LONG)
          .add("dataChange", FLAG)
          .add(
              "deletionVector",
              new StructType()
                  .add("storageType", TEXT)
                  .add("pathOrInlineDv", TEXT)
                  .add("offset", INT)
                  .add("sizeInBytes", INT)
                  .add("cardinality", LONG))
          .add("baseRowId", LONG)
          .add("defaultRowCommitVersion", LONG);

  /** What a sidecar holds. */
  static final StructType FILES =
      new StructType()
          .add(
              "add",
              FILE.add("partitionValues", MAP)
                  .add("modificationTime", LONG)
                  .add("stats", TEXT)
                  .add("tags", MAP)
                  .add("clusteringProvider", TEXT))
          .add("remove", FILE.add("deletionTimestamp", LONG));

  static final StructType ALL =
      FILES
          .add(
              "protocol",
              new StructType()
                  .add("minReaderVersion", INT)
                  .add("minWriterVersion", INT)
                  .add("readerFeatures", TEXTS)
                  .add("writerFeatures", TEXTS))
          .add(
              "metaData",
              new StructType()
                  .add("id", TEXT)
                  .add("name", TEXT)
                  .add("description", TEXT)
                  .add("format", new StructType().add("provider", TEXT).add("options", MAP))
                  .add("schemaString", TEXT)
                  .add("partitionColumns", TEXTS)
                  .add("createdTime", LONG)
                  .add("configuration", MAP))
          .add(
              "txn",
              new StructType().add("appId", TEXT).add("version", LONG).add("lastUpdated", LONG))
          .add(
              "domainMetadata",
              new StructType().add("domain", TEXT).add("configuration", TEXT).add("removed", FLAG));

  private ActionTypes() {}
}
