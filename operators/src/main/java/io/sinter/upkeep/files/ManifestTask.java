package io.sinter.upkeep.files;

import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.PackedList;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Reads which files some manifests list as live.
 *
 * @param spellsOut whether it returns their locations, or only fingerprints
 * @param isLenient whether a manifest that is gone or cut short counts as empty
 */
record ManifestTask(List<RawManifests.Listed> manifests, boolean spellsOut, boolean isLenient)
    implements UpkeepTask<List<ManifestTask.Contents>> {
  private static final int ENTRIES_PER_TASK = 50_000;

  /** What it costs to open a manifest on an object store, counted in entries. */
  private static final int OPENING = 200;

  /** One manifest's files. One of the two is empty. */
  record Contents(LocationFilter.Batch fingerprints, Map<FileKind, PackedList<String>> files)
      implements Serializable {}

  static List<ManifestTask> split(
      Collection<RawManifests.Listed> manifests, boolean spellsOut, boolean isLenient) {
    return UpkeepTask.shares(
            List.copyOf(manifests), each -> OPENING + each.liveCount(), ENTRIES_PER_TASK)
        .stream()
        .map(share -> new ManifestTask(share, spellsOut, isLenient))
        .toList();
  }

  @Override
  public List<Contents> run(UpkeepTarget target, TableView table) {
    FileIO io = table.io();
    List<Supplier<Optional<Contents>>> reads = new ArrayList<>();
    for (RawManifests.Listed manifest : manifests) {
      reads.add(() -> read(io, manifest.path(), isLenient, () -> contents(io, manifest)));
    }
    return target.ioParallelism().all(reads).stream().flatMap(Optional::stream).toList();
  }

  private Contents contents(FileIO io, RawManifests.Listed manifest) {
    LocationFilter.BatchBuilder fingerprints = new LocationFilter.BatchBuilder();
    Map<FileKind, PackedList<String>> files = new EnumMap<>(FileKind.class);
    RawManifests.forEachEntry(
        io,
        manifest,
        (location, kind) -> {
          if (spellsOut) {
            files.computeIfAbsent(kind, any -> new PackedList<>()).add(location);
          } else {
            fingerprints.add(location);
          }
        });
    return new Contents(fingerprints.build(), files);
  }

  /** Reads a manifest or a manifest list. Empty only if leniency excuses the failure. */
  static <T> Optional<T> read(
      FileIO io, @Nullable String location, boolean isLenient, Supplier<T> reader) {
    try {
      return Optional.of(reader.get());
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e);
      if (isLenient
          && (problem.code() == Code.DAMAGED_TABLE
              || (location != null && !io.newInputFile(location).exists()))) {
        return Optional.empty();
      }
      throw new SinterException(
          problem.code() == Code.FAILED ? Code.UNREADABLE_FILE : problem.code(),
          "Cannot tell which files are in use, because %s cannot be read: %s"
              .formatted(location, problem.message()),
          e);
    }
  }
}
