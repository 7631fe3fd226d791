package io.sinter.format.column;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.jspecify.annotations.Nullable;

/** Writes one file from batches. */
@Internal
public interface BatchWriter extends Closeable {
  /** What a manifest entry needs to know of a finished file. */
  record Written(long length, Metrics metrics, @Nullable List<Long> splitOffsets) {}

  /** The most rows that the next batch should have. */
  int room();

  /** Writes those rows of the current batch that {@code live} marks. */
  void write(Batches batch, int rows, boolean[] live) throws IOException;

  /** Completes the file. */
  Written finish(MetricsConfig metricsConfig) throws IOException;

  /** Without {@link #finish}, this leaves a partial file for the caller to delete. */
  @Override
  void close() throws IOException;
}
