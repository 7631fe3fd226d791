package io.sinter.delta.log;

import io.sinter.Internal;
import io.sinter.io.NormalizedLocation;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The log of one table.
 *
 * @param table the table's directory
 */
@Internal
public record LogDirectory(LogStore store, String table) {
  public static final String NAME = "_delta_log";
  static final String LAST_CHECKPOINT = "_last_checkpoint";

  private static final Pattern COMMIT = Pattern.compile("\\d{20}\\.json");
  private static final Pattern CHECKPOINT =
      Pattern.compile("\\d{20}\\.checkpoint\\..*(parquet|json)");

  /**
   * The versions that the log has files for.
   *
   * @param commits when each was written
   * @param checkpoints complete or not
   */
  public record Listing(NavigableMap<Long, Long> commits, NavigableSet<Long> checkpoints) {}

  static String number(long version) {
    return String.format(Locale.ROOT, "%020d", version);
  }

  public String location() {
    return table + "/" + NAME;
  }

  String file(String name) {
    return location() + "/" + name;
  }

  public String commitFile(long version) {
    return file(number(version) + ".json");
  }

  public Listing list(long fromVersion) {
    Listing found = new Listing(new TreeMap<>(), new TreeSet<>());
    for (LogStore.Listed file : store.list(location(), number(fromVersion))) {
      if (COMMIT.matcher(file.name()).matches()) {
        found.commits.put(Long.parseLong(file.name().substring(0, 20)), file.millis());
      } else if (CHECKPOINT.matcher(file.name()).matches()) {
        found.checkpoints.add(Long.parseLong(file.name().substring(0, 20)));
      }
    }
    return found;
  }

  /** The newest commits, with at least so many before the last checkpoint if the log has them. */
  public Listing listEnd(long before) {
    long hint = store.read(file(LAST_CHECKPOINT)).map(LogDirectory::hintedVersion).orElse(0L);
    Listing end = list(Math.max(0, hint - before));
    return end.commits.isEmpty() && hint > before ? list(0) : end;
  }

  private static long hintedVersion(LogStore.Stored hint) {
    try {
      return LogJson.parse(new String(hint.bytes(), StandardCharsets.UTF_8))
          .path("version")
          .asLong();
    } catch (UncheckedIOException onlyAHint) {
      return 0;
    }
  }

  public Optional<LogEntry> read(long version) {
    return store
        .read(commitFile(version))
        .map(file -> LogEntry.parse(version, commitFile(version), file));
  }

  /** The location of a file that an action names by a URI. */
  public String resolve(String uri) {
    String path = LogJson.decodePath(uri);
    return uri.startsWith("/") || LogJson.hasScheme(uri) ? path : table + "/" + path;
  }

  /** The reverse, for a file that Sinter has named. */
  public String relativeUri(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    NormalizedLocation root = NormalizedLocation.of(table);
    if (!file.isInside(root)) {
      throw new IllegalArgumentException(location + " is not in " + table);
    }
    return file.path().substring(root.isRoot() ? 1 : root.path().length() + 1).replace("%", "%25");
  }
}
