package io.sinter.upkeep.fsck;

import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileFinding;
import io.sinter.format.check.FileFinding.Fault;
import io.sinter.format.check.FileProbe;
import io.sinter.io.IoParallelism;
import io.sinter.io.PackedList;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.RawManifests;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.jspecify.annotations.Nullable;

/**
 * Compares the entries of some slices of manifests with the stored files.
 *
 * @param named the files that the user says are bad
 * @param sound the {@link EntryTraces#id ids} of files that need no second probe
 */
record ProbeTask(List<Slice> slices, Set<String> named, Fingerprints sound)
    implements UpkeepTask<List<ProbeTask.Result>> {
  static final int FILES_PER_TASK = 5000;

  /** A slice is reached by reading all before it, so a huge manifest gets larger ones. */
  private static final int MAX_SLICES = 16;

  /** Entries have their statistics, which may take 20 KB. */
  private static final int FILES_AT_ONCE = 512;

  /** Some live entries of a manifest, by their order. The last slice runs to the end. */
  record Slice(ManifestFile manifest, long from, long count, boolean isLast)
      implements Serializable {}

  /**
   * What one slice has.
   *
   * @param damage why the manifest could not be read, in which case the rest says nothing
   */
  record Result(EntryTraces entries, List<FileFinding> findings, @Nullable FileFinding damage)
      implements Serializable {
    boolean isSound() {
      return damage == null && findings.isEmpty();
    }
  }

  static List<ProbeTask> split(
      List<ManifestFile> manifests, Set<String> named, Fingerprints sound) {
    List<Slice> slices = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      long live = RawManifests.liveCount(manifest);
      // With most files known to be sound, reading the manifest is most of the work.
      int most = sound.isEmpty() ? MAX_SLICES : 1;
      long size = Math.max(FILES_PER_TASK, (live + most - 1) / most);
      for (long from = 0; from == 0 || from < live; from += size) {
        slices.add(new Slice(manifest, from, Math.min(size, live - from), from + size >= live));
      }
    }
    return UpkeepTask.shares(slices, slice -> Math.max(1, slice.count()), FILES_PER_TASK).stream()
        .map(share -> new ProbeTask(share, named, sound))
        .toList();
  }

  @Override
  public List<Result> run(UpkeepTarget target, TableView table) {
    return slices.stream().map(slice -> probe(table, target.ioParallelism(), slice)).toList();
  }

  private Result probe(TableView table, IoParallelism ioParallelism, Slice slice) {
    EntryTraces.Builder entries = new EntryTraces.Builder();
    PackedList<FileFinding> findings = new PackedList<>();
    ManifestFile manifest = slice.manifest();
    long to = slice.isLast() ? Long.MAX_VALUE : slice.from() + slice.count();
    try (RawManifests.Reader reader = new RawManifests.Reader(table, manifest, slice.from(), to)) {
      while (true) {
        UpkeepTask.checkNotCancelled("checking files");
        List<ContentFile<?>> files;
        try {
          files = reader.next(FILES_AT_ONCE);
        } catch (RuntimeException e) {
          long rows =
              Objects.requireNonNullElse(manifest.addedRowsCount(), 0L)
                  + Objects.requireNonNullElse(manifest.existingRowsCount(), 0L);
          return new Result(entries.build(), List.of(), damage(table, manifest.path(), rows, e));
        }
        if (files.isEmpty()) {
          return new Result(entries.build(), findings.packed(), null);
        }
        List<Optional<FileFinding>> found = probe(table, ioParallelism, files);
        for (int i = 0; i < files.size(); i++) {
          entries.add(files.get(i), found.get(i).isEmpty());
          found.get(i).ifPresent(findings::add);
        }
      }
    }
  }

  private List<Optional<FileFinding>> probe(
      TableView table, IoParallelism ioParallelism, List<ContentFile<?>> files) {
    List<Supplier<Optional<FileFinding>>> probes = new ArrayList<>();
    for (ContentFile<?> file : files) {
      if (named.contains(file.location())) {
        probes.add(() -> Optional.of(FileFinding.of(table, file, Fault.NAMED, "")));
      } else if (sound.contains(EntryTraces.id(file))) {
        probes.add(Optional::empty);
      } else {
        probes.add(() -> FileProbe.probe(table, file));
      }
    }
    return ioParallelism.all(probes);
  }

  /** The finding for a manifest or manifest list that could not be read. */
  static FileFinding damage(TableView table, String location, long rows, RuntimeException failure) {
    Problem problem = Problem.of(failure);
    boolean exists = table.io().newInputFile(location).exists();
    Fault fault = problem.code() == Code.DAMAGED_TABLE ? Fault.TRUNCATED : Fault.UNREADABLE;
    return new FileFinding(
        exists ? fault : Fault.MISSING,
        FileFinding.METADATA,
        location,
        "",
        rows,
        exists ? problem.message() : "");
  }
}
