package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/**
 * What a data file's entry says of the order of its rows, as one number.
 *
 * <p>The files of one sort do not overlap within a partition, and are a <i>sorted run</i>. Their
 * names have the order's tag and then the run's id, which is a stored format. The mark of such a
 * file is negative, and equal for the whole run. That of any other is its sort order id, or 0.
 */
@Internal
public final class SortedRunMark {
  private static final Pattern NAME =
      Pattern.compile("-((?:sorted|zorder)\\p{XDigit}{8})-(\\p{XDigit}{8})-");

  private SortedRunMark() {}

  public static long of(ContentFile<?> file) {
    Matcher name = find(file);
    return name == null
        ? ofSortOrder(Objects.requireNonNullElse(file.sortOrderId(), 0))
        : ((long) ofTag(name.group(1)) << Integer.SIZE) | Long.parseLong(name.group(2), 16);
  }

  public static long ofSortOrder(int id) {
    return Math.max(0, id);
  }

  /** The high half of the mark of each run in the order with this tag. */
  public static int ofTag(String tag) {
    return tag.hashCode() | Integer.MIN_VALUE;
  }

  /** What to put in the names of a new run's files. */
  public static String namePart(String tag, int run) {
    return "-%s-%08x".formatted(tag, run);
  }

  /** The same, for files that take the place of one in its run; empty if it is in none. */
  public static String namePart(DataFile file) {
    Matcher name = find(file);
    return name == null ? "" : "-" + name.group(1) + "-" + name.group(2);
  }

  private static @Nullable Matcher find(ContentFile<?> file) {
    String location = file.location();
    int start = location.lastIndexOf('/') + 1;
    Matcher name = location.startsWith("sinter-", start) ? NAME.matcher(location) : null;
    return name != null && name.find(start) ? name : null;
  }
}
