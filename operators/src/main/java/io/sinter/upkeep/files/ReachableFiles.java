package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.PackedList;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The files that some snapshots need. It only grows, so bringing it up to date with newer metadata
 * costs only what is new.
 *
 * <p>Of the files that manifests list, it holds fingerprints. A file is taken to be absent only if
 * no fingerprint has its name, or else after the manifests have been read again for it.
 */
@Internal
public final class ReachableFiles {
  private static final int SNAPSHOTS_AT_ONCE = 64;

  /** Each takes about 1 KB while the manifests are read for it. */
  private static final int DOUBTS_AT_ONCE = 50_000;

  private final UpkeepTarget target;
  private final @Nullable ReachableFiles known;
  private final LocationFilter filter = new LocationFilter();
  private final Map<String, RawManifests.Listed> manifests = new LinkedHashMap<>();
  private final Set<Long> snapshots = new HashSet<>();

  /** All that a remainder holds; otherwise the files that no manifest lists. */
  private final Map<FileKind, List<String>> spelledOut = new EnumMap<>(FileKind.class);

  private final Fingerprints seen = new Fingerprints();
  private @Nullable TableView latest;

  /** For snapshots that stay: one file that cannot be read fails the whole. */
  public ReachableFiles(UpkeepTarget target) {
    this(target, null);
  }

  private ReachableFiles(UpkeepTarget target, @Nullable ReachableFiles known) {
    this.target = target;
    this.known = known;
  }

  /** For snapshots that go: it skips the files that this one has, and whatever is already gone. */
  public ReachableFiles newRemainder() {
    return new ReachableFiles(target, this);
  }

  /** Adds every snapshot, staged ones too, and all statistics. */
  public void addAll(TableView table) {
    add(table, table.metadata().snapshots());
    addStatistics(table.metadata(), id -> true);
  }

  public void add(TableView table, List<Snapshot> more) {
    latest = table;
    List<Snapshot> fresh =
        more.stream().filter(each -> !snapshots.contains(each.snapshotId())).toList();
    Map<String, RawManifests.Listed> unread = new LinkedHashMap<>();
    for (int from = 0; from < fresh.size(); from += SNAPSHOTS_AT_ONCE) {
      int to = Math.min(fresh.size(), from + SNAPSHOTS_AT_ONCE);
      for (ManifestFile manifest : list(table.io(), fresh.subList(from, to))) {
        if (!manifests.containsKey(manifest.path())
            && (known == null || !known.manifests.containsKey(manifest.path()))) {
          unread.put(manifest.path(), RawManifests.Listed.of(manifest));
        }
      }
    }
    read(
        table,
        unread.values(),
        known != null,
        contents -> {
          filter.add(contents.fingerprints());
          contents.files().forEach((kind, files) -> files.forEach(file -> put(file, kind)));
        });
    manifests.putAll(unread);
    unread.keySet().forEach(location -> put(location, FileKind.MANIFEST));
    for (Snapshot snapshot : fresh) {
      snapshots.add(snapshot.snapshotId());
      if (snapshot.manifestListLocation() != null) {
        put(snapshot.manifestListLocation(), FileKind.MANIFEST_LIST);
      }
    }
    addStatistics(table.metadata(), snapshots::contains);
  }

  private List<ManifestFile> list(FileIO io, List<Snapshot> some) {
    List<Supplier<Optional<List<ManifestFile>>>> reads = new ArrayList<>();
    for (Snapshot snapshot : some) {
      String location = snapshot.manifestListLocation();
      reads.add(
          () ->
              ManifestTask.read(
                  io, location, known != null, () -> RawManifests.list(io, snapshot)));
    }
    return target.ioParallelism().all(reads).stream()
        .flatMap(Optional::stream)
        .flatMap(List::stream)
        .toList();
  }

  private void read(
      TableView table,
      Collection<RawManifests.Listed> some,
      boolean spellsOut,
      Consumer<ManifestTask.Contents> action) {
    target.run(
        table,
        ManifestTask.split(some, spellsOut, known != null),
        (contents, task) -> contents.forEach(action));
  }

  public void addStatistics(TableMetadata metadata, LongPredicate wanted) {
    metadata.statisticsFiles().stream()
        .filter(file -> wanted.test(file.snapshotId()))
        .forEach(file -> put(file.path(), FileKind.STATISTICS));
    metadata.partitionStatisticsFiles().stream()
        .filter(file -> wanted.test(file.snapshotId()))
        .forEach(file -> put(file.path(), FileKind.STATISTICS));
  }

  public void put(String location, FileKind kind) {
    // A collision may leave a file out of a remainder, and so in the store, but out of no other.
    if (known != null && (known.contains(location) || !seen.add(Fingerprints.of(location)))) {
      return;
    }
    filter.add(location);
    spelledOut.computeIfAbsent(kind, any -> new PackedList<>()).add(location);
  }

  /** The files of a remainder, each once. */
  public Map<FileKind, List<String>> files() {
    if (known == null) {
      throw new IllegalStateException("Only a remainder holds its files' locations");
    }
    return spelledOut;
  }

  /** Unless this is a remainder, it reads the manifests again, and a file may come up twice. */
  public void forEach(BiConsumer<String, FileKind> action) {
    Consumer<Map<FileKind, ? extends List<String>>> each =
        byKind -> byKind.forEach((kind, files) -> files.forEach(file -> action.accept(file, kind)));
    each.accept(spelledOut);
    if (known == null && latest != null) {
      read(latest, manifests.values(), true, contents -> each.accept(contents.files()));
    }
  }

  /** Whether the file is here, spelled plainly enough to tell at once. If not, it still may be. */
  public boolean contains(String location) {
    return filter.contains(location);
  }

  /** The files that are here under no spelling, in any order. */
  public List<String> absent(List<String> locations) {
    List<String> absent = new PackedList<>();
    match(
        locations,
        (location, spellings) -> {
          if (spellings.isEmpty()) {
            absent.add(location);
          }
        });
    return absent;
  }

  /**
   * Hands over each file, in any order, with those here that may be it, on whichever store. One
   * that this {@link #contains} comes with itself alone.
   */
  public void match(List<String> locations, BiConsumer<String, Set<String>> action) {
    List<String> doubts = new ArrayList<>();
    for (String location : locations) {
      if (contains(location)) {
        action.accept(location, Set.of(location));
      } else if (!filter.containsName(location)) {
        action.accept(location, Set.of());
      } else {
        doubts.add(location);
      }
      if (doubts.size() == DOUBTS_AT_ONCE) {
        spellings(doubts, Set.of(FileKind.values())).forEach(action);
        doubts.clear();
      }
    }
    spellings(doubts, Set.of(FileKind.values())).forEach(action);
  }

  /** For each location, the files of these kinds that may be it, as the table spells them. */
  public Map<String, Set<String>> spellings(List<String> locations, Set<FileKind> kinds) {
    Spellings spellings = new Spellings(locations);
    if (!locations.isEmpty()) {
      forEach(
          (file, kind) -> {
            if (kinds.contains(kind)) {
              spellings.offer(file);
            }
          });
    }
    return spellings.found();
  }
}
