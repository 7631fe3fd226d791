package io.sinter.compat.iceberg;

import io.sinter.Internal;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Table;

/** For Iceberg 1.12. */
@Internal
public final class IcebergCompat {
  private IcebergCompat() {}

  /** The metrics of a position delete file, in which the bounds of the path are whole. */
  public static MetricsConfig positionDeleteMetrics(Table table) {
    return MetricsConfig.forPositionDelete();
  }
}
