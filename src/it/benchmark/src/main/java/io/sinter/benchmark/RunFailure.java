package io.sinter.benchmark;

import java.util.Locale;

/** An engine failed, or left the table other than it should. */
final class RunFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RunFailure(String format, Object... arguments) {
    super(String.format(Locale.ROOT, format, arguments));
  }
}
