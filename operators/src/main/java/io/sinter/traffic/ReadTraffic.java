package io.sinter.traffic;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.error.Secrets;
import io.sinter.error.SinterException;
import io.sinter.predicate.PredicateParser;
import io.sinter.text.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** What readers ask of each table, from files that are read again when they change. Thread-safe. */
@Internal
public final class ReadTraffic {
  static final int MAX_BYTES = 16 << 20;
  private static final int MAX_FILES = 256;

  /** How often a table was read under a SQL predicate, which is empty for the whole table. */
  public record Read(String where, double reads) {}

  /** A refusal is kept too, or every table of a fleet would parse a broken file at every poll. */
  private record Version(
      List<Object> stamp, Map<String, List<Read>> byTable, @Nullable String refusal) {}

  private final Cache<Path, Version> files =
      Caffeine.newBuilder().maximumSize(MAX_FILES).executor(Runnable::run).build();

  /**
   * The table's rows, in the order of the file.
   *
   * @throws SinterException naming the file, line and cause, if any row cannot be read
   */
  public List<Read> reads(String file, TableName table) {
    String what = "traffic file " + Secrets.redact(file, Map.of());
    Path path = path(file, what);
    List<Object> stamp = stamp(path, what);
    Version version =
        files
            .asMap()
            .compute(
                path,
                (key, old) ->
                    old != null && old.stamp().equals(stamp) ? old : load(path, what, stamp));
    if (version.refusal() != null) {
      throw SinterException.badInput(version.refusal());
    }
    return List.copyOf(version.byTable().getOrDefault(key(table.text()), List.of()));
  }

  private static Path path(String file, String what) {
    String local = withoutFileScheme(file.strip());
    if (local.contains("://")) {
      throw TextFile.refusal(what, "it must be on a disk that the job can see, not behind a URL");
    }
    try {
      return Path.of(local);
    } catch (InvalidPathException invalid) {
      throw TextFile.refusal(what, "it is not a path");
    }
  }

  private static List<Object> stamp(Path path, String what) {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      if (!file.isRegularFile()) {
        // Reading a pipe would block the planning of every table.
        throw TextFile.refusal(what, "it is not a regular file");
      }
      return Arrays.asList(
          file.lastModifiedTime(), file.size(), file.fileKey(), Files.isReadable(path));
    } catch (IOException failure) {
      throw TextFile.unreadable(what, failure);
    }
  }

  private static Version load(Path path, String what, List<Object> stamp) {
    Map<String, List<Read>> byTable = new HashMap<>();
    try {
      for (TrafficFileParser.Row row :
          TrafficFileParser.parse(TextFile.read(path, what, MAX_BYTES), what)) {
        String key = key(row.table());
        byTable.computeIfAbsent(key, name -> new ArrayList<>()).add(row.read());
        if (!key.contains("/") && StringUtils.countMatches(key, '.') > 1) {
          // A query log says catalog.db.table, and its name for the catalog need not be ours.
          String bare = StringUtils.substringAfter(key, ".");
          byTable.computeIfAbsent(bare, name -> new ArrayList<>()).add(row.read());
        }
      }
      return new Version(stamp, byTable, null);
    } catch (SinterException refusal) {
      return new Version(stamp, Map.of(), refusal.getMessage());
    }
  }

  private static String key(String table) {
    if (!table.contains("/")) {
      return PredicateParser.unquote(table).toLowerCase(Locale.ROOT);
    }
    String location = StringUtils.stripEnd(withoutFileScheme(table), "/");
    return location.contains(":/") ? location : TableName.parse(location + "/").text();
  }

  private static String withoutFileScheme(String location) {
    return location.replaceFirst("^file:/+", "/");
  }
}
