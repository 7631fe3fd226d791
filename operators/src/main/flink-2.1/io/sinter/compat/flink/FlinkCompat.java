package io.sinter.compat.flink;

import io.sinter.Internal;
import java.util.List;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.util.concurrent.Executors;

/** For Flink 2.1. */
@Internal
public final class FlinkCompat {
  private FlinkCompat() {}

  /** What a sorter spills through, into these directories. */
  public static IOManager newIoManager(List<String> directories) {
    return new IOManagerAsync(
        directories.toArray(String[]::new), Executors.newDirectExecutorService());
  }
}
