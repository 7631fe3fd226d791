package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;

/** What work cost, whether or not it was committed. The gate's time is part of the work's. */
@Internal
public record ResourceUsage(long bytesRead, long bytesWritten, long workMillis, long gateMillis)
    implements Serializable {
  public static final ResourceUsage NONE = new ResourceUsage(0, 0, 0, 0);

  public ResourceUsage plus(ResourceUsage other) {
    return new ResourceUsage(
        bytesRead + other.bytesRead,
        bytesWritten + other.bytesWritten,
        workMillis + other.workMillis,
        gateMillis + other.gateMillis);
  }
}
