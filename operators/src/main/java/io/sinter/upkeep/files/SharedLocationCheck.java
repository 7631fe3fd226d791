package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.io.NormalizedLocation;
import io.sinter.upkeep.files.MetadataFiles.Version;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Looks in a listing for signs that a table's directory is not its alone. */
@Internal
public final class SharedLocationCheck {
  /** A catalog is told of a metadata file within moments of its being written, or never. */
  private static final Duration COMMIT_TIME = Duration.ofMinutes(1);

  private static final String DELTA_LOG = "/_delta_log/";

  private final TableView table;
  private final List<FileInfo> metadataFiles = new ArrayList<>();
  private @Nullable String deltaLogFile;
  private final List<FileInfo> unknown;

  /** The table must have been loaded after the listing was made. */
  public SharedLocationCheck(TableView table, List<FileInfo> allFiles) {
    this.table = table;
    int root = NormalizedLocation.of(table.metadata().location()).path().length();
    for (FileInfo file : allFiles) {
      String location = file.location();
      if (MetadataFiles.isMetadata(location)) {
        metadataFiles.add(file);
      }
      if (deltaLogFile == null
          && location.contains(DELTA_LOG)
          && NormalizedLocation.of(location).path().indexOf(DELTA_LOG, root) >= 0) {
        deltaLogFile = location;
      }
    }
    Set<String> known = new HashSet<>();
    MetadataFiles.of(table.metadata()).forEach(file -> known.add(fileName(file)));
    this.unknown =
        metadataFiles.stream()
            .filter(
                file -> !isInMetadataDirectory(file) || !known.contains(fileName(file.location())))
            .toList();
  }

  private static String fileName(String location) {
    return NormalizedLocation.of(location).name();
  }

  private boolean isInMetadataDirectory(FileInfo file) {
    NormalizedLocation directory = NormalizedLocation.of(file.location()).parent();
    String usual = table.metadata().location() + "/metadata";
    String custom = table.metadata().property(TableProperties.WRITE_METADATA_LOCATION, usual);
    return directory.path().equals(NormalizedLocation.of(usual).path())
        || directory.path().equals(NormalizedLocation.of(custom).path());
  }

  /** A file of another table that is in the same directory or below it. */
  public Optional<String> findOtherTableFile(IoParallelism ioParallelism) {
    List<Supplier<Optional<String>>> checks = new ArrayList<>();
    for (FileInfo file : unknown) {
      checks.add(
          () ->
              Optional.of(file.location())
                  .filter(any -> isInMetadataDirectory(file) ? isForeign(file) : isOfATable(file)));
    }
    return Stream.concat(
            Stream.ofNullable(deltaLogFile),
            ioParallelism.all(checks).stream().flatMap(Optional::stream))
        .findFirst();
  }

  /** Other tools also end their files' names in {@code .metadata.json}. */
  private boolean isOfATable(FileInfo file) {
    return MetadataFiles.version(file.location()) != null
        || MetadataFiles.uuid(table.io(), file.location()) != null;
  }

  private boolean isForeign(FileInfo file) {
    String uuid = MetadataFiles.uuid(table.io(), file.location());
    return uuid != null && !uuid.equals(table.uuid());
  }

  /** Refuses a table that has gone on under another name, as after registering its directory. */
  public void checkNotForked(Instant now) {
    String name = fileName(String.valueOf(table.metadata().metadataFileLocation()));
    Version current =
        Objects.requireNonNullElse(MetadataFiles.version(name), new Version(false, Long.MAX_VALUE));
    long updated = firstWritten(location -> fileName(location).equals(name));
    long began =
        firstWritten(
            location -> {
              Version version = MetadataFiles.version(location);
              return version != null && version.isPathBased() == current.isPathBased();
            });
    for (FileInfo file : unknown) {
      Version version = MetadataFiles.version(file.location());
      if (version == null || !isInMetadataDirectory(file)) {
        continue;
      }
      long written = file.createdAtMillis();
      boolean settled = version.isPathBased() || written < now.minus(COMMIT_TIME).toEpochMilli();
      // The current file's time alone would not do: one commit under a stale name is the newest.
      boolean forked =
          version.isPathBased() != current.isPathBased()
              ? written > Math.min(began, updated)
              // The loser of a race has the winner's number, and about its time.
              : settled
                  && (version.number() > current.number()
                      || written - updated > COMMIT_TIME.toMillis());
      if (forked && !isForeign(file)) {
        throw TableLocations.refuse(
            table,
            ("%s is not in its history, so the table may be in use under another name. Use that"
                    + " name, or remove the file if a failed or abandoned commit left it")
                .formatted(file.location()));
      }
    }
  }

  /** The earliest time among some files of the metadata directory; if there are none, never. */
  private long firstWritten(Predicate<String> location) {
    return metadataFiles.stream()
        .filter(file -> isInMetadataDirectory(file) && location.test(file.location()))
        .mapToLong(FileInfo::createdAtMillis)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
