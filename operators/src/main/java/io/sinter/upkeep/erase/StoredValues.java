package io.sinter.upkeep.erase;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.io.DirectoryListing;
import io.sinter.io.IoParallelism;
import io.sinter.io.NormalizedLocation;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.delete.MatchingFiles;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.MetadataFiles;
import io.sinter.upkeep.files.RawManifests;
import io.sinter.upkeep.files.TableLocations;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.FileInfo;

/**
 * Reads what a table has in storage for rows that match a predicate, deleted or not: the files of
 * every snapshot, and those in its directories that no snapshot lists.
 */
@Internal
public final class StoredValues {
  /** A file that a writer has only begun has its format's mark, and no row yet. */
  private static final int EMPTY_BYTES = 16;

  private static final int MANIFESTS_AT_ONCE = 16;

  /**
   * What was found.
   *
   * @param strays the files with values that no snapshot lists
   * @param unreadable those of them of which there is no telling, with the cause
   */
  record Found(
      TableView table,
      List<Snapshot> snapshots,
      List<FileInfo> strays,
      Map<String, String> unreadable) {}

  private final UpkeepTarget target;
  private final PartialRows rows;
  private final MatchingFiles dataFiles;
  private final Fingerprints listed = new Fingerprints();
  private final Set<Long> holding = ConcurrentHashMap.newKeySet();
  private final Map<String, String> unreadable = new ConcurrentHashMap<>();

  /** For one look. The data files that {@code dataFiles} has read are not read again. */
  public StoredValues(
      UpkeepTarget target, Expression predicate, Schema schema, MatchingFiles dataFiles) {
    this.target = target;
    this.rows = new PartialRows(predicate, schema);
    this.dataFiles = dataFiles;
  }

  /** Whatever keeps the values in storage; nothing once they are gone. */
  public List<ValueHolder> holders() {
    // The listing comes first, so that a file committed meanwhile is not taken for a stray.
    TableView before = target.refresh();
    List<List<FileInfo>> listings =
        TableLocations.directories(before).stream()
            .map(root -> DirectoryListing.of(before.io(), root))
            .toList();
    TableView table = target.refresh(before);
    Map<String, ManifestFile> manifests = new LinkedHashMap<>();
    for (Snapshot snapshot : table.metadata().snapshots()) {
      RawManifests.list(table.io(), snapshot)
          .forEach(each -> manifests.putIfAbsent(each.path(), each));
    }
    readListedFiles(table, List.copyOf(manifests.values()));
    List<FileInfo> strays = new ArrayList<>();
    List<FileInfo> metadata = new ArrayList<>();
    listings.forEach(listing -> sortStrays(table, listing, strays, metadata));
    List<FileInfo> found =
        those(strays, file -> mayHold(table, file, () -> areIn(table, file.location())));
    found.forEach(file -> holding.add(Fingerprints.ofPath(file.location())));
    MetadataValues values = new MetadataValues(table, rows);
    found.addAll(
        those(
            metadata,
            file -> mayHold(table, file, () -> areInMetadata(table, file.location(), values))));
    Set<String> holdingManifests =
        Set.copyOf(
            those(
                List.copyOf(manifests.keySet()),
                path -> values.areInManifest(path, true, this::isHolding)));
    List<Snapshot> snapshots =
        those(
            table.metadata().snapshots(),
            snapshot ->
                (values.mayBeInSummaries() && values.areInSummary(snapshot))
                    || RawManifests.list(table.io(), snapshot).stream()
                        .map(ManifestFile::path)
                        .anyMatch(holdingManifests::contains));
    return new Holds(target, new Found(table, snapshots, found, unreadable)).all();
  }

  private void readListedFiles(TableView table, List<ManifestFile> manifests) {
    List<String> deletes = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      listed.add(Fingerprints.ofPath(manifest.path()));
      RawManifests.forEachLocation(
          table.io(),
          manifest,
          location -> {
            if (listed.add(Fingerprints.ofPath(location))
                && manifest.content() == ManifestContent.DELETES) {
              deletes.add(location);
            }
          });
    }
    // Manifests of different snapshots list the same files, and a later batch skips those.
    for (List<ManifestFile> some : UpkeepTask.shares(manifests, each -> 1, MANIFESTS_AT_ONCE)) {
      dataFiles.search(table, some).forEach(location -> holding.add(Fingerprints.ofPath(location)));
    }
    those(deletes, location -> areIn(table, location))
        .forEach(location -> holding.add(Fingerprints.ofPath(location)));
  }

  private void sortStrays(
      TableView table, List<FileInfo> listing, List<FileInfo> content, List<FileInfo> metadata) {
    NormalizedLocation metadataDirectory =
        NormalizedLocation.of(
            table
                .metadata()
                .property(
                    TableProperties.WRITE_METADATA_LOCATION,
                    table.metadata().location() + "/metadata"));
    for (FileInfo file : listing) {
      NormalizedLocation location = NormalizedLocation.of(file.location());
      if (file.size() > EMPTY_BYTES && listed.add(Fingerprints.ofPath(file.location()))) {
        boolean isMetadata = location.parent().isSame(metadataDirectory);
        if (isMetadata
            && (MetadataFiles.isMetadata(file.location()) || isManifest(location.name()))) {
          metadata.add(file);
        } else if (!isMetadata && hasRows(file.location())) {
          content.add(file);
        }
      }
    }
  }

  private static boolean isManifest(String name) {
    return name.endsWith(".avro") && !name.startsWith("snap-");
  }

  private static boolean hasRows(String location) {
    return StringUtils.endsWithAny(location, ".parquet", ".avro", ".orc");
  }

  private boolean isHolding(String location) {
    return !holding.isEmpty() && holding.contains(Fingerprints.ofPath(location));
  }

  private boolean areIn(TableView table, String location) {
    return hasRows(location) && rows.areIn(table, location, FileFormat.fromFileName(location));
  }

  private boolean areInMetadata(TableView table, String location, MetadataValues values) {
    if (!MetadataFiles.isMetadata(location)) {
      return values.areInManifest(location, false, this::isHolding);
    }
    return values.mayBeInSummaries()
        && TableMetadataParser.read(table.io(), location).snapshots().stream()
            .anyMatch(values::areInSummary);
  }

  /** A stray may be half written, and still have the values. */
  private boolean mayHold(TableView table, FileInfo file, BooleanSupplier holds) {
    try {
      return holds.getAsBoolean();
    } catch (RuntimeException e) {
      unreadable.put(file.location(), target.table().redact(Problem.of(e)).message());
      return table.io().newInputFile(file.location()).exists();
    }
  }

  /** Tests them in parallel. Each test may hold a row group of the predicate's columns. */
  private <T> List<T> those(List<T> all, Predicate<T> test) {
    int threads =
        Math.min(target.ioParallelism().requests(), 2 * Runtime.getRuntime().availableProcessors());
    List<Supplier<Optional<T>>> tests = new ArrayList<>();
    all.forEach(each -> tests.add(() -> Optional.of(each).filter(test)));
    return new IoParallelism(threads)
        .all(tests).stream()
            .flatMap(Optional::stream)
            .collect(Collectors.toCollection(ArrayList::new));
  }
}
