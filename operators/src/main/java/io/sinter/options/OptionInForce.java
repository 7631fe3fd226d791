package io.sinter.options;

import io.sinter.Internal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The value that an option has for a table.
 *
 * @param value as it was written; null if it has none
 * @param origin which namespace or policy it is from; empty for the other sources
 */
@Internal
public record OptionInForce(String key, @Nullable String value, Source source, String origin) {
  /** Each beats those before it. */
  public enum Source {
    DEFAULT,
    JOB,
    POLICY,
    NAMESPACE,
    TABLE,
    COMMAND;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
