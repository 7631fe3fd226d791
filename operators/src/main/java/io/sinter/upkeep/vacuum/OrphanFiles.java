package io.sinter.upkeep.vacuum;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import io.sinter.io.PackedList;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileDeleter;
import io.sinter.upkeep.files.MetadataFiles;
import io.sinter.upkeep.files.PendingFlinkCheckpoints;
import io.sinter.upkeep.files.ReachableFiles;
import io.sinter.upkeep.files.SharedLocationCheck;
import io.sinter.upkeep.files.TableFileNames;
import io.sinter.upkeep.files.TableLocations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.actions.DeleteOrphanFiles.PrefixMismatchMode;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Finds and deletes old files of a table's writers that nothing refers to. For one run. */
@Internal
public final class OrphanFiles {
  /** Younger files may belong to a write that is still under way. */
  public static final Duration SAFE_AGE = Duration.ofDays(3);

  /** However short the age asked for, a compaction that is running keeps its output this long. */
  private static final Duration PLAN_TIME = Duration.ofDays(1);

  /** And any commit that is under way keeps its manifests. */
  private static final Duration COMMIT_TIME = Duration.ofHours(1);

  private static final Pattern OURS = Pattern.compile("(\\d+-)*sinter-.*");
  private static final Pattern OF_A_COMMIT =
      Pattern.compile("snap-.*\\.avro|.*-m\\d+\\.avro|.*\\.metadata\\.json(\\.gz)?");

  private final UpkeepTarget target;
  private final Instant now;
  private final ReachableFiles reachable;
  private final ReachableFiles expiringFiles;
  private Instant cutoff;
  private @Nullable String location;
  private Duration writerRetention = SnapshotExpiry.WRITER_RETENTION;
  private PrefixMismatchMode mismatchMode = PrefixMismatchMode.ERROR;
  private final Map<String, String> schemes = new HashMap<>();
  private final Map<String, String> authorities = new HashMap<>();
  private FileDeleter fileDeleter = FileDeleter.STORE;
  private @Nullable Scan scan;
  private List<String> others = List.of();
  private int leftToStore;

  private record Scan(TableView table, NormalizedLocation root, List<FileInfo> files) {}

  public OrphanFiles(UpkeepTarget target) {
    this.target = target;
    this.now = target.clock().instant();
    this.cutoff = now.minus(SAFE_AGE);
    this.reachable = new ReachableFiles(target);
    this.expiringFiles = reachable.newRemainder();
  }

  public OrphanFiles olderThan(Instant time) {
    this.cutoff = time;
    return this;
  }

  /** Looks only in this directory, which must be the table's or below it. */
  public OrphanFiles location(String directory) {
    this.location = directory;
    return this;
  }

  OrphanFiles retainWriters(Duration retention) {
    this.writerRetention = retention;
    return this;
  }

  /** What to do with a file that the table names by the same path on another store. */
  public OrphanFiles prefixMismatchMode(PrefixMismatchMode mode) {
    this.mismatchMode = mode;
    return this;
  }

  /** As in Iceberg's action: each key lists, with commas, what is equal to its value. */
  public OrphanFiles equalSchemes(Map<String, String> equal) {
    flatten(equal, schemes);
    return this;
  }

  public OrphanFiles equalAuthorities(Map<String, String> equal) {
    flatten(equal, authorities);
    return this;
  }

  private static void flatten(Map<String, String> equal, Map<String, String> into) {
    equal.forEach(
        (keys, value) ->
            Arrays.stream(StringUtils.split(keys, ','))
                .forEach(key -> into.put(key.strip(), value.strip())));
  }

  public OrphanFiles deleteWith(FileDeleter newFileDeleter) {
    this.fileDeleter = newFileDeleter;
    return this;
  }

  /** The files that {@link #run} would delete. It changes nothing. */
  public List<String> plan() {
    return plan(Set.of());
  }

  /** Snapshots that are about to expire need not be readable, and their files are not orphans. */
  List<String> plan(Set<Long> expiring) {
    Scan listed = scan();
    // Loaded after the listing, so that whatever was committed meanwhile counts.
    TableView table = target.refresh(listed.table());
    Map<Boolean, List<Snapshot>> expires =
        table.metadata().snapshots().stream()
            .collect(Collectors.partitioningBy(each -> expiring.contains(each.snapshotId())));
    reachable.add(table, expires.getOrDefault(false, List.of()));
    reachable.addStatistics(table.metadata(), id -> true);
    expiringFiles.add(table, expires.getOrDefault(true, List.of()));
    Set<String> metadata = new HashSet<>();
    MetadataFiles.of(table.metadata())
        .forEach(file -> metadata.add(NormalizedLocation.of(file).name()));
    TableFileNames fileNames = new TableFileNames(table.metadata());
    List<String> old = new PackedList<>();
    List<String> foreign = new PackedList<>();
    for (FileInfo each : listed.files()) {
      String file = each.location();
      if (reachable.contains(file)
          || !isFileIn(file, listed.root())
          || metadata.contains(NormalizedLocation.of(file).name())) {
        continue;
      }
      if (!fileNames.contains(file)) {
        foreign.add(file);
      } else if (isOld(each, cutoff, now)) {
        old.add(file);
      }
    }
    List<String> orphans = new PackedList<>();
    reachable.match(
        expiringFiles.absent(old),
        (file, spellings) -> {
          if (!isUsed(table, file, spellings)) {
            orphans.add(file);
          }
        });
    others = PackedList.sorted(reachable.absent(expiringFiles.absent(foreign)));
    return PackedList.sorted(orphans);
  }

  /** Returns the files that it deleted. */
  public List<String> run() {
    List<String> orphans = plan();
    if (fileDeleter.deleteAll(target, scan().table(), orphans)) {
      return orphans;
    }
    leftToStore = orphans.size();
    return List.of();
  }

  /** How many files the last search found that are not of the table's writers. */
  int otherFiles() {
    return others.size();
  }

  /** What the last search left. */
  public List<String> warnings() {
    List<String> warnings = new ArrayList<>(TableFileNames.left(others));
    if (leftToStore > 0) {
      warnings.add(FileDeleter.leftToStore(leftToStore, "orphan"));
    }
    return warnings;
  }

  private Scan scan() {
    if (scan == null) {
      TableView table = target.refresh();
      String home = table.metadata().location();
      NormalizedLocation root = NormalizedLocation.of(location == null ? home : location);
      new TableLocations(table).checkHasDirectory();
      // A data path outside the table's directory is often shared by several tables.
      if (!root.isSame(NormalizedLocation.of(home))
          && !root.isInside(NormalizedLocation.of(home))) {
        throw TableLocations.refuse(
            table, "orphans are looked for only in the table's own directory, which is " + home);
      }
      List<FileInfo> files = DirectoryListing.of(table.io(), home);
      PendingFlinkCheckpoints.addTo(reachable, table, files, now.minus(writerRetention));
      checkLocationNotShared(target.refresh(table), files);
      scan = new Scan(table, root, files);
    }
    return scan;
  }

  private void checkLocationNotShared(TableView table, List<FileInfo> files) {
    SharedLocationCheck sharedLocation = new SharedLocationCheck(table, files);
    Optional<String> otherTableFile = sharedLocation.findOtherTableFile(target.ioParallelism());
    if (otherTableFile.isPresent()) {
      throw TableLocations.refuse(
          table,
          ("%s belongs to another table, whose files would pass for orphans. Move that table,"
                  + " or leave orphans alone")
              .formatted(otherTableFile.get()));
    }
    sharedLocation.checkNotForked(now);
  }

  /** Hadoop deletes a checksum along with its file, and some stores list directories. */
  private static boolean isFileIn(String file, NormalizedLocation root) {
    return NormalizedLocation.of(file).path().startsWith(root.path() + "/")
        && !file.endsWith("/")
        && TableFileNames.subject(file).equals(file);
  }

  static boolean isOld(FileInfo file, Instant cutoff, Instant now) {
    NormalizedLocation normalized = NormalizedLocation.of(file.location());
    Instant written = Instant.ofEpochMilli(file.createdAtMillis());
    Duration least = OURS.matcher(normalized.name()).matches() ? PLAN_TIME : Duration.ZERO;
    least = OF_A_COMMIT.matcher(normalized.name()).matches() ? COMMIT_TIME : least;
    return file.createdAtMillis() > 0
        && written.isBefore(cutoff)
        && written.isBefore(now.minus(least));
  }

  private boolean isUsed(TableView table, String file, Set<String> spellings) {
    if (spellings.isEmpty()) {
      return false;
    } else if (spellings.stream().anyMatch(used -> store(used).mayShareStoreWith(store(file)))) {
      return true;
    } else if (mismatchMode == PrefixMismatchMode.ERROR) {
      throw TableLocations.refuse(
          table,
          "the store lists %s, which the table calls %s, and they may be one file"
              .formatted(file, spellings.iterator().next()));
    }
    return mismatchMode == PrefixMismatchMode.IGNORE;
  }

  private NormalizedLocation store(String file) {
    NormalizedLocation normalized = NormalizedLocation.of(file);
    return new NormalizedLocation(
        schemes.getOrDefault(normalized.scheme(), normalized.scheme()),
        authorities.getOrDefault(normalized.authority(), normalized.authority()),
        "/");
  }
}
