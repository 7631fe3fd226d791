package io.sinter.testing.compat;

import java.io.IOException;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.flink.sink.FlinkManifestUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.WriteResult;

/** The Flink sink of Iceberg 1.10. */
public final class SinkCompat {
  private SinkCompat() {}

  /** Whether it can delete by position in a table of format version 3. */
  public static boolean writesVectors() {
    return false;
  }

  /** Writes the manifests of a checkpoint that is not yet committed. */
  public static void writePending(Table table, Supplier<OutputFile> manifests, WriteResult files)
      throws IOException {
    FlinkManifestUtil.writeCompletedFiles(files, manifests, table.spec());
  }
}
