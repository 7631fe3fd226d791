package io.sinter.upkeep.erase;

import io.sinter.Internal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * Something that keeps erased values in storage.
 *
 * @param kind {@code snapshot}, {@code tag}, {@code branch}, {@code writer}, {@code statistics} or
 *     {@code file}
 * @param until the time from which a vacuum removes it; null if time alone will not
 * @param detail what ends the hold, for people
 */
@Internal
public record ValueHolder(String kind, String name, @Nullable String until, String detail) {
  static ValueHolder untilVacuum(String kind, String name, Instant time, String otherwise) {
    String until = time.plusSeconds(1).truncatedTo(ChronoUnit.SECONDS).toString();
    return new ValueHolder(kind, name, until, "until a vacuum after " + until + otherwise);
  }

  public String describe() {
    return kind + " " + name + ": " + detail;
  }
}
