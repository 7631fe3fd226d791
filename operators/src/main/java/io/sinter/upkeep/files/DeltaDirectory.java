package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.delta.DataLocations;
import io.sinter.delta.log.LogDirectory;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.io.FileInfo;

/**
 * What is in a Delta table's directory. It tells the files that the table's writers make, by place
 * and name, from whatever else people keep there.
 */
@Internal
public final class DeltaDirectory {
  /** What a file of the directory is. */
  public enum Kind {
    /** A data file or a file of deletion vectors, whether or not the log names it. */
    CONTENT,
    CHANGE_DATA,
    /** The log, Iceberg metadata that was made from it, and fsck's backups. */
    BOOKKEEPING,
    /** Hadoop deletes it along with its file. */
    CHECKSUM,
    OTHER
  }

  private static final Pattern CONTENT_NAME =
      Pattern.compile("[^._].*\\.parquet|deletion_vector_.*\\.bin|sinter-.*\\.tmp");

  private final TableView table;
  private final NormalizedLocation root;
  private final Pattern contentDirectory;
  private final List<FileInfo> files;

  /** Lists it. Refuses a table whose files may be another's too. */
  public DeltaDirectory(TableView table) {
    new TableLocations(table).checkHasDirectory();
    this.table = table;
    this.root = NormalizedLocation.of(table.metadata().location());
    int prefix =
        NumberUtils.toInt(
            Objects.requireNonNull(table.delta()).definition().property("delta.randomPrefixLength"),
            2);
    this.contentDirectory =
        Pattern.compile("(/\\p{Alnum}{%d})?(/[^/=]+=[^/]*)*".formatted(Math.max(1, prefix)));
    this.files = DirectoryListing.of(table.io(), table.metadata().location());
    checkNotIceberg();
  }

  /**
   * An Iceberg table that was made of this one in place, or that this one shows, has the same
   * files.
   */
  private void checkNotIceberg() {
    files.stream()
        .filter(
            file ->
                below(file.location()).startsWith("/metadata/")
                    && MetadataFiles.isMetadata(file.location()))
        .max(Comparator.comparingLong(FileInfo::createdAtMillis))
        .filter(newest -> !MetadataFiles.isFromDeltaLog(table.io(), newest.location()))
        .ifPresent(
            newest -> {
              throw TableLocations.refuse(
                  table, newest.location() + " is of an Iceberg table, which may use them");
            });
  }

  /** Read it in order. */
  public List<FileInfo> files() {
    return files;
  }

  private String below(String location) {
    return NormalizedLocation.of(location).path().substring(root.path().length());
  }

  public Kind kindOf(String location) {
    String path = below(location);
    String changes = "/" + DataLocations.CHANGE_DATA;
    String directory = StringUtils.substringBeforeLast(path, "/");
    if (location.endsWith("/") || !TableFileNames.subject(location).equals(location)) {
      return Kind.CHECKSUM;
    } else if (StringUtils.startsWithAny(path, "/" + LogDirectory.NAME + "/", "/_fsck/")
        || (directory.equals("/metadata")
            && StringUtils.endsWithAny(path, ".avro", ".metadata.json", "/version-hint.text"))) {
      return Kind.BOOKKEEPING;
    } else if (!CONTENT_NAME.matcher(StringUtils.substringAfterLast(path, "/")).matches()
        || !contentDirectory.matcher(StringUtils.removeStart(directory, changes)).matches()) {
      return Kind.OTHER;
    }
    return directory.startsWith(changes) ? Kind.CHANGE_DATA : Kind.CONTENT;
  }

  /** A file of another table that lies below this one's directory. */
  public Optional<String> findOtherTableFile() {
    return files.stream()
        .map(FileInfo::location)
        .filter(
            file ->
                below(file).indexOf("/" + LogDirectory.NAME + "/", 1) > 0
                    || (MetadataFiles.version(file) != null
                        && !below(file).startsWith("/metadata/")))
        .findFirst();
  }

  /**
   * Equal for every spelling of a file, and at worst for two files, of which both are then kept.
   */
  public static String identity(String location) {
    return NormalizedLocation.unescape(NormalizedLocation.of(location).real().path());
  }
}
