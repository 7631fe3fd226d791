package io.sinter.doctor;

import io.sinter.Internal;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of one check.
 *
 * @param remedy null if all is well
 */
@Internal
public record Finding(String check, String outcome, String detail, @Nullable String remedy) {
  private static final String FAILED = "failed";

  static Finding ok(String check, String detail) {
    return new Finding(check, "ok", detail, null);
  }

  static Finding warning(String check, String detail, String remedy) {
    return new Finding(check, "warning", detail, remedy);
  }

  static Finding failure(String check, String detail, String remedy) {
    return new Finding(check, FAILED, detail, remedy);
  }

  public boolean fails() {
    return outcome.equals(FAILED);
  }
}
