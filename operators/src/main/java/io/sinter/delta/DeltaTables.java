package io.sinter.delta;

import io.sinter.Internal;
import io.sinter.delta.log.LocalLogStore;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogStore;
import io.sinter.delta.log.S3LogStore;
import io.sinter.delta.replay.FollowedLog;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.NormalizedLocation;
import java.io.Closeable;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.jspecify.annotations.Nullable;

/** Finds and opens Delta tables, on a local disk or on S3. Thread-safe. */
@Internal
public final class DeltaTables implements Closeable {
  private final Map<String, String> catalogProperties;
  private final Configuration hadoop;
  private @Nullable LogStore s3;

  public DeltaTables(Map<String, String> catalogProperties, Configuration hadoop) {
    this.catalogProperties = catalogProperties;
    this.hadoop = hadoop;
  }

  /** Empty for a store that has none. */
  public synchronized Optional<LogStore> store(String location) {
    String scheme = NormalizedLocation.of(location).scheme();
    if (scheme.equals("file")
        || (scheme.isEmpty() && hadoop.get("fs.defaultFS", "file:").startsWith("file:"))) {
      return Optional.of(new LocalLogStore(new HadoopFileIO(hadoop)));
    } else if (scheme.equals("s3") && s3 == null) {
      s3 = openS3(location);
    }
    return scheme.equals("s3") ? Optional.ofNullable(s3) : Optional.empty();
  }

  private LogStore openS3(String location) {
    try {
      return new S3LogStore(catalogProperties);
    } catch (NoClassDefFoundError e) {
      throw lacks(location, "iceberg-aws-bundle");
    }
  }

  /**
   * Whether the directory has a Delta log. One on a store that Sinter cannot commit to is refused.
   */
  public boolean exists(String directory) {
    Optional<LogStore> store = store(directory);
    if (store.isPresent()) {
      return store.get().hasDirectory(directory + "/" + LogDirectory.NAME);
    }
    boolean found;
    try {
      found = new HadoopFileIO(hadoop).newInputFile(directory + "/" + LogDirectory.NAME).exists();
    } catch (RuntimeException cannotTell) {
      return false;
    }
    if (found) {
      throw onOtherStore(directory);
    }
    return false;
  }

  public DeltaOperations open(String directory) {
    LogDirectory log =
        new LogDirectory(store(directory).orElseThrow(() -> onOtherStore(directory)), directory);
    try {
      return new DeltaOperations(log, FollowedLog.of(log));
    } catch (NoClassDefFoundError e) {
      throw lacks(directory, "the jars of opt/delta");
    }
  }

  private static SinterException onOtherStore(String directory) {
    return new SinterException(
        Code.UNSUPPORTED_TABLE,
        "Cannot maintain "
            + directory
            + ": Sinter keeps Delta tables only on a local disk or on S3");
  }

  private static SinterException lacks(String directory, String jars) {
    return new SinterException(
        Code.UNSUPPORTED_TABLE,
        "Cannot read %s as a Delta table without %s on the class path".formatted(directory, jars));
  }

  @Override
  public synchronized void close() {
    if (s3 != null) {
      s3.io().close();
    }
  }
}
