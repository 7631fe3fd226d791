package io.sinter.upkeep.fsck;

import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileFinding;
import io.sinter.format.check.FileFinding.Fault;
import io.sinter.format.check.FileProbe;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Snapshots;
import io.sinter.upkeep.files.RawManifests;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Looks at the head of main straight from its manifests, since a scan throws on much of what it
 * looks for. It probes no file twice.
 */
final class HeadInspector {
  private final IoParallelism ioParallelism;
  private final Set<String> named;
  private final Map<String, Optional<FileFinding>> probed = new HashMap<>();

  HeadInspector(IoParallelism ioParallelism, Collection<String> named) {
    this.ioParallelism = ioParallelism;
    this.named = Set.copyOf(named);
  }

  HeadInspection inspect(TableView table) {
    HeadInspection found =
        new HeadInspection(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Snapshot head = table.metadata().currentSnapshot();
    if (head != null) {
      long rows =
          NumberUtils.toLong(Snapshots.summary(head).get(SnapshotSummary.TOTAL_RECORDS_PROP));
      for (ManifestFile manifest :
          read(
              found,
              table,
              String.valueOf(head.manifestListLocation()),
              rows,
              () -> RawManifests.list(table.io(), head))) {
        add(table, manifest, found);
      }
    }
    findRepeats(table, found);
    if (found.findings().isEmpty()) {
      checkConsistent(table, found);
    }
    return found;
  }

  private void add(TableView table, ManifestFile manifest, HeadInspection found) {
    long rows =
        Objects.requireNonNullElse(manifest.addedRowsCount(), 0L)
            + Objects.requireNonNullElse(manifest.existingRowsCount(), 0L);
    List<ContentFile<?>> files =
        read(found, table, manifest.path(), rows, () -> RawManifests.files(table, manifest));
    List<ContentFile<?>> fresh =
        files.stream().filter(file -> !probed.containsKey(id(file))).toList();
    List<Supplier<Optional<FileFinding>>> probes = new ArrayList<>();
    fresh.forEach(file -> probes.add(() -> probe(table, file)));
    Iterator<Optional<FileFinding>> results = ioParallelism.all(probes).iterator();
    fresh.forEach(file -> probed.put(id(file), results.next()));
    for (ContentFile<?> file : files) {
      probed.getOrDefault(id(file), Optional.empty()).ifPresent(found.findings()::add);
      if (file instanceof DeleteFile delete) {
        found
            .deletes()
            .add(delete.copyWithStats(Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId())));
      } else {
        found.data().add(((DataFile) file).copyWithoutStats());
      }
    }
  }

  private Optional<FileFinding> probe(TableView table, ContentFile<?> file) {
    return named.contains(file.location())
        ? Optional.of(FileFinding.of(table, file, Fault.NAMED, ""))
        : FileProbe.probe(table, file);
  }

  private static String id(ContentFile<?> file) {
    return file instanceof DeleteFile delete ? ApplicableDeletes.id(delete) : file.location();
  }

  private static <T> List<T> read(
      HeadInspection found, TableView table, String location, long rows, Supplier<List<T>> reader) {
    try {
      return reader.get();
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e);
      boolean exists = table.io().newInputFile(location).exists();
      Fault fault = problem.code() == Code.DAMAGED_TABLE ? Fault.TRUNCATED : Fault.UNREADABLE;
      found
          .findings()
          .add(
              new FileFinding(
                  exists ? fault : Fault.MISSING,
                  FileFinding.METADATA,
                  location,
                  "",
                  rows,
                  exists ? problem.message() : ""));
      return List.of();
    }
  }

  private static void findRepeats(TableView table, HeadInspection found) {
    Stream<ContentFile<?>> whole =
        Stream.concat(
            found.data().stream(),
            found.deletes().stream().filter(file -> !ContentFileUtil.isDV(file)));
    for (List<ContentFile<?>> same :
        HeadInspection.repeats(whole, file -> file.location()).values()) {
      found
          .findings()
          .add(FileFinding.of(table, same.get(0), Fault.LISTED_TWICE, same.size() + " entries"));
    }
    Map<String, List<DeleteFile>> vectors =
        HeadInspection.repeats(
            found.deletes().stream().filter(ContentFileUtil::isDV), DeleteFile::referencedDataFile);
    for (DataFile file : found.data()) {
      List<DeleteFile> own = vectors.remove(file.location());
      if (own != null) {
        found
            .findings()
            .add(FileFinding.of(table, file, Fault.TWO_VECTORS, own.size() + " deletion vectors"));
      }
    }
  }

  /** Whatever else would make a compaction refuse the table. */
  private static void checkConsistent(TableView table, HeadInspection found) {
    try {
      new LiveFiles(table.specs(), found.data(), found.deletes());
    } catch (SinterException e) {
      String list = table.metadata().currentSnapshot().manifestListLocation();
      found
          .findings()
          .add(
              new FileFinding(
                  Fault.INCONSISTENT, FileFinding.METADATA, list, "", 0, Problem.of(e).message()));
    }
  }
}
