package io.sinter.upkeep.vacuum;

import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.flink.sink.FlinkManifestUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.WriteResult;

/** Writes the manifests of a checkpoint that is not yet committed, with the Flink sink's code. */
final class PendingFiles {
  /** Iceberg 1.11 also takes the format version, which the method of 1.10 is not handed. */
  private static final DynMethods.StaticMethod WRITE =
      DynMethods.builder("writeCompletedFiles")
          .impl(
              FlinkManifestUtil.class,
              WriteResult.class,
              Supplier.class,
              PartitionSpec.class,
              int.class)
          .impl(FlinkManifestUtil.class, WriteResult.class, Supplier.class, PartitionSpec.class)
          .buildStatic();

  private PendingFiles() {}

  static void write(Table table, Supplier<OutputFile> manifests, DataFile data, DeleteFile keys) {
    WriteResult files = WriteResult.builder().addDataFiles(data).addDeleteFiles(keys).build();
    WRITE.invoke(files, manifests, table.spec(), TableUtil.formatVersion(table));
  }
}
