package io.sinter.cli.config;

import io.sinter.Internal;
import io.sinter.flink.ExecutionEnvironments;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.util.FileUtils;

/**
 * A temporary directory for an embedded cluster, deleted when the process ends. Flink never deletes
 * its upload directory, and deletes a jar of 20 MB only if the process outlives the cluster.
 */
@Internal
public final class ScratchDirectory {
  private ScratchDirectory() {}

  /** Flink's options, with a new directory wherever they name none. */
  public static Map<String, String> addTo(Map<String, String> flink) {
    if (ExecutionEnvironments.isOnCluster() || ExecutionEnvironments.isRemote(flink)) {
      return flink;
    }
    try {
      File directory = Files.createTempDirectory("sinter-").toFile();
      // Unlike most, this deletion tolerates the cluster's own at the same time.
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(directory)));
      Map<String, String> options = new HashMap<>(flink);
      options.putIfAbsent(CoreOptions.TMP_DIRS.key(), directory.getPath());
      options.putIfAbsent(WebOptions.TMP_DIR.key(), directory.getPath());
      return options;
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot make a temporary directory", e);
    }
  }
}
