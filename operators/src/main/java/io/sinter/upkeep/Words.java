package io.sinter.upkeep;

import io.sinter.Internal;
import java.util.List;
import java.util.Locale;

/** Phrases that the results share. */
@Internal
public final class Words {
  private static final int MAX_LINES = 50;

  private Words() {}

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  /** Indented lines to append to a sentence. */
  static String lines(List<String> items) {
    StringBuilder text = new StringBuilder();
    items.stream().limit(MAX_LINES).forEach(item -> text.append("\n  ").append(item));
    if (items.size() > MAX_LINES) {
      text.append("\n  and ").append(items.size() - MAX_LINES).append(" more");
    }
    return text.toString();
  }
}
