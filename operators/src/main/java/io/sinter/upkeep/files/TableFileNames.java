package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.io.NormalizedLocation;
import io.sinter.text.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/**
 * Tells, by place and name, the files that a table's writers make from whatever else people keep in
 * its directory, such as a stream's checkpoint. Only the first can be orphans.
 */
@Internal
public final class TableFileNames {
  /** Where fsck keeps its backups, under the table's location. */
  private static final String BACKUPS = "/_fsck";

  private static final Pattern DATA_FILE =
      Pattern.compile("(?i)[^._].*\\.(parquet|orc|avro|puffin)|(.*-)?sinter-.*\\.tmp");

  private static final Pattern METADATA_FILE =
      Pattern.compile(
          "[^.].*(\\.(avro|stats|puffin|metadata\\.json(\\.gz)?)|-version-hint\\.temp)"
              + "|partition-stats-.*\\.(parquet|orc)");

  private static final Pattern CHECKSUM = Pattern.compile("/\\.([^/]+)\\.crc$");

  /** Object storage puts a hash before the partition's directories. */
  private static final String HASH = "(/[01]{4}){0,3}(/[01]{8})?";

  /** As older writers spell it. A word may look like this, so only if the table asks for it. */
  private static final String OLD_HASH = "/\\p{XDigit}{8}|/[\\w-]{5}[AQgw]";

  private static final String PARTITIONS = "(/[^/=]+=[^/]*)*";

  private final NormalizedLocation home;
  private final List<NormalizedLocation> data;
  private final List<NormalizedLocation> metadata;
  private final List<NormalizedLocation> pendingManifests;
  private final Pattern belowData;

  /** The usual directories count too, since the table may have used them before it was altered. */
  public TableFileNames(TableMetadata table) {
    this.home = NormalizedLocation.of(table.location());
    this.data = directories(table, TableLocations.DATA_PROPERTIES);
    this.data.add(NormalizedLocation.of(table.location() + "/data"));
    this.metadata = directories(table, List.of(TableProperties.WRITE_METADATA_LOCATION));
    this.metadata.add(NormalizedLocation.of(table.location() + "/metadata"));
    this.pendingManifests = directories(table, List.of(PendingFlinkCheckpoints.LOCATION));
    // A data path that is not spelled as the table's location has its last two names repeated.
    String context = Pattern.quote("/" + home.parent().name() + "/" + home.name());
    this.belowData =
        Pattern.compile(
            table.propertyAsBoolean(TableProperties.OBJECT_STORE_ENABLED, false)
                ? "(%s|%s)(%s)?%s".formatted(HASH, OLD_HASH, context, PARTITIONS)
                : HASH + PARTITIONS);
  }

  private static List<NormalizedLocation> directories(
      TableMetadata table, List<String> properties) {
    return new ArrayList<>(
        properties.stream()
            .map(table.properties()::get)
            .filter(StringUtils::isNotBlank)
            .map(NormalizedLocation::of)
            .toList());
  }

  /** For a file under the table's location. A listing may spell the store in its own way. */
  public boolean contains(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    NormalizedLocation directory = file.parent();
    return (DATA_FILE.matcher(file.name()).matches() && isDataDirectory(directory))
        || (METADATA_FILE.matcher(file.name()).matches() && isAmong(directory, metadata))
        || (PendingFlinkCheckpoints.isManifest(location) && isAmong(directory, pendingManifests));
  }

  /**
   * What goes when the table is purged: also fsck's backups, and data files named as Hive names
   * them, with no extension.
   */
  public boolean goesWithTable(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    return contains(location)
        || isBackup(file.parent())
        || (!file.name().contains(".")
            && !file.parent().path().equals(home.path())
            && isDataDirectory(file.parent()));
  }

  /** Whether the table's writers, or fsck, make such a directory. */
  public boolean hasDirectory(NormalizedLocation directory) {
    return isDataDirectory(directory)
        || isBackup(directory)
        || Stream.of(metadata, pendingManifests).anyMatch(each -> isAmong(directory, each));
  }

  /** The file whose checksum Hadoop keeps in this one; or, if it is no checksum, itself. */
  public static String subject(String location) {
    return location.contains(".crc") ? CHECKSUM.matcher(location).replaceFirst("/$1") : location;
  }

  private boolean isDataDirectory(NormalizedLocation directory) {
    return data.stream()
        .anyMatch(
            root ->
                directory.path().startsWith(root.path())
                    && belowData
                        .matcher(directory.path().substring(root.path().length()))
                        .matches());
  }

  private boolean isBackup(NormalizedLocation directory) {
    return (directory.path() + "/").startsWith(home.path() + BACKUPS + "/");
  }

  private static boolean isAmong(
      NormalizedLocation directory, List<NormalizedLocation> directories) {
    return directories.stream().anyMatch(each -> each.path().equals(directory.path()));
  }

  /** The warning for a run that met others' files; nothing if it met none. */
  public static List<String> left(List<String> others) {
    return others.isEmpty()
        ? List.of()
        : List.of(
            "Left %s that the table's writers did not make, such as %s"
                .formatted(Figures.count(others.size(), "file"), others.get(0)));
  }
}
