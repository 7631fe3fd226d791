package io.sinter.stage;

import io.sinter.Internal;
import io.sinter.table.SinterException;
import io.sinter.table.Spelling;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Work that is asked for once, by a command or by a request in a table property.
 *
 * @param where a SQL predicate that selects partitions
 */
@Internal
public record Goal(Verb verb, @Nullable String where) implements Serializable {
  public static final Goal COMPACT = new Goal(Verb.COMPACT, null);

  private static final Pattern REQUEST =
      Pattern.compile("(?is)(\\S++)(?:\\s++where\\b\\s*+(\\S.*))?");

  /** Each keeps every live row, since a requester's rights may be narrower than the job's. */
  public enum Verb {
    /** Whatever is worth doing now. */
    COMPACT,
    /** Rewrite every file that has deleted rows. */
    PURGE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads a request, such as {@code purge where region_id = 7}. */
  public static Goal parse(String request) {
    List<String> verbs = Arrays.stream(Verb.values()).map(Verb::label).toList();
    Matcher parts = REQUEST.matcher(StringUtils.removeEnd(request.strip(), ";").strip());
    if (!parts.matches()) {
      throw SinterException.badInput(
          "Cannot read request '%s': expected one of %s, then optionally WHERE and a predicate"
              .formatted(StringUtils.abbreviate(request, 80), String.join(", ", verbs)));
    }
    String verb = parts.group(1).toLowerCase(Locale.ROOT);
    if (!verbs.contains(verb)) {
      throw SinterException.badInput(
          "Unknown request '%s'. Did you mean '%s'?"
              .formatted(StringUtils.abbreviate(verb, 80), Spelling.nearest(verb, verbs)));
    }
    return new Goal(Verb.valueOf(verb.toUpperCase(Locale.ROOT)), parts.group(2));
  }
}
