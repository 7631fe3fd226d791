package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.io.NormalizedLocation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * The files that some snapshots need. It only grows, and reads each manifest once, so bringing it
 * up to date with newer metadata costs only what is new.
 */
@Internal
public final class ReachableFiles {
  private static final int SNAPSHOTS_AT_ONCE = 64;

  private final IoParallelism ioParallelism;
  private final @Nullable ReachableFiles known;
  private final Map<String, FileKind> files = new HashMap<>();
  private final Map<String, List<String>> byName = new HashMap<>();
  private final Set<Long> snapshots = new HashSet<>();

  /** For snapshots that stay: one file that cannot be read fails the whole. */
  public ReachableFiles(IoParallelism ioParallelism) {
    this(ioParallelism, null);
  }

  private ReachableFiles(IoParallelism ioParallelism, @Nullable ReachableFiles known) {
    this.ioParallelism = ioParallelism;
    this.known = known;
  }

  /** For snapshots that go: it skips this one's manifests, and whatever is already gone. */
  public ReachableFiles newRemainder() {
    return new ReachableFiles(ioParallelism, this);
  }

  public Map<String, FileKind> files() {
    return files;
  }

  /** Adds every snapshot, staged ones too, and all statistics. */
  public void addAll(TableView table) {
    add(table, table.metadata().snapshots());
    addStatistics(table.metadata(), id -> true);
  }

  public void add(TableView table, List<Snapshot> more) {
    List<Snapshot> fresh =
        more.stream().filter(each -> !snapshots.contains(each.snapshotId())).toList();
    for (int from = 0; from < fresh.size(); from += SNAPSHOTS_AT_ONCE) {
      addSome(table.io(), fresh.subList(from, Math.min(fresh.size(), from + SNAPSHOTS_AT_ONCE)));
    }
    addStatistics(table.metadata(), snapshots::contains);
  }

  private void addSome(FileIO io, List<Snapshot> some) {
    Map<String, ManifestFile> unread = new LinkedHashMap<>();
    for (ManifestFile manifest :
        read(io, some, Snapshot::manifestListLocation, each -> RawManifests.list(io, each))) {
      if (!files.containsKey(manifest.path())
          && (known == null || !known.files.containsKey(manifest.path()))) {
        unread.put(manifest.path(), manifest);
      }
    }
    read(io, unread.values(), ManifestFile::path, each -> RawManifests.entries(io, each))
        .forEach(entry -> put(entry.location(), entry.kind()));
    unread.keySet().forEach(location -> put(location, FileKind.MANIFEST));
    for (Snapshot snapshot : some) {
      snapshots.add(snapshot.snapshotId());
      if (snapshot.manifestListLocation() != null) {
        put(snapshot.manifestListLocation(), FileKind.MANIFEST_LIST);
      }
    }
  }

  private <S, T> List<T> read(
      FileIO io, Collection<S> sources, Function<S, String> location, Function<S, List<T>> reader) {
    List<Supplier<List<T>>> jobs = new ArrayList<>();
    sources.forEach(
        each -> jobs.add(() -> read(io, location.apply(each), () -> reader.apply(each))));
    return ioParallelism.all(jobs).stream().flatMap(List::stream).toList();
  }

  private <T> List<T> read(FileIO io, @Nullable String location, Supplier<List<T>> reader) {
    try {
      return reader.get();
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e);
      if (known != null
          && (problem.code() == Code.DAMAGED_TABLE
              || (location != null && !io.newInputFile(location).exists()))) {
        return List.of();
      }
      throw new SinterException(
          problem.code() == Code.FAILED ? Code.UNREADABLE_FILE : problem.code(),
          "Cannot tell which files are in use, because %s cannot be read: %s"
              .formatted(location, problem.message()),
          e);
    }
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
    if (files.put(location, kind) == null) {
      byName.computeIfAbsent(name(location), name -> new ArrayList<>(1)).add(location);
    }
  }

  private static String name(String location) {
    return NormalizedLocation.unescape(location.substring(location.lastIndexOf('/') + 1));
  }

  /** The files here that may be this one under another spelling, on whichever store. */
  public List<String> spellings(String location) {
    return byName.getOrDefault(name(location), List.of()).stream()
        .filter(
            other ->
                other.equals(location)
                    || mayBeSame(NormalizedLocation.of(other), NormalizedLocation.of(location)))
        .toList();
  }

  public boolean mayContain(String location) {
    return !spellings(location).isEmpty();
  }

  private static boolean mayBeSame(NormalizedLocation first, NormalizedLocation second) {
    return NormalizedLocation.unescape(first.path())
            .equals(NormalizedLocation.unescape(second.path()))
        || first.real().path().equals(second.real().path());
  }
}
