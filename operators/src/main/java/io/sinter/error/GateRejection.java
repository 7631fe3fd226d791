package io.sinter.error;

import io.sinter.Internal;
import io.sinter.error.SinterException.Code;

/** The gate's verdict on a candidate that must not be committed. */
@Internal
public final class GateRejection {
  private GateRejection() {}

  public static SinterException of(String why) {
    return new SinterException(
        Code.GATE_REJECTED, "The gate rejected a candidate, which was not committed: " + why);
  }
}
