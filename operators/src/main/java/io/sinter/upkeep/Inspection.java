package io.sinter.upkeep;

import io.sinter.table.Deletes;
import io.sinter.table.LiveFiles;
import io.sinter.table.Overlap;
import io.sinter.table.Problem;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableView;
import io.sinter.upkeep.Finding.Fault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
 * One look at the head of main, straight from its manifests, since a scan throws on much of what it
 * looks for.
 *
 * @param data every live entry, those listed twice too
 */
record Inspection(List<DataFile> data, List<DeleteFile> deletes, List<Finding> findings) {
  /** Makes inspections, and probes no file twice. */
  static final class Inspector {
    private final Overlap overlap;
    private final Set<String> named;
    private final Map<String, Optional<Finding>> probed = new HashMap<>();

    Inspector(Overlap overlap, Collection<String> named) {
      this.overlap = overlap;
      this.named = Set.copyOf(named);
    }

    Inspection inspect(TableView table) {
      Inspection found = new Inspection(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      Snapshot head = table.metadata().currentSnapshot();
      if (head != null) {
        long rows =
            NumberUtils.toLong(Retention.summary(head).get(SnapshotSummary.TOTAL_RECORDS_PROP));
        for (ManifestFile manifest :
            found.read(
                table,
                String.valueOf(head.manifestListLocation()),
                rows,
                () -> RawManifests.list(table.io(), head))) {
          add(table, manifest, found);
        }
      }
      found.findRepeats(table);
      if (found.findings.isEmpty()) {
        found.checkConsistent(table);
      }
      return found;
    }

    private void add(TableView table, ManifestFile manifest, Inspection found) {
      long rows =
          Objects.requireNonNullElse(manifest.addedRowsCount(), 0L)
              + Objects.requireNonNullElse(manifest.existingRowsCount(), 0L);
      List<ContentFile<?>> files =
          found.read(table, manifest.path(), rows, () -> entries(table, manifest));
      List<ContentFile<?>> fresh =
          files.stream().filter(file -> !probed.containsKey(id(file))).toList();
      List<Supplier<Optional<Finding>>> probes = new ArrayList<>();
      fresh.forEach(file -> probes.add(() -> probe(table, file)));
      Iterator<Optional<Finding>> results = overlap.all(probes).iterator();
      fresh.forEach(file -> probed.put(id(file), results.next()));
      for (ContentFile<?> file : files) {
        probed.getOrDefault(id(file), Optional.empty()).ifPresent(found.findings::add);
        if (file instanceof DeleteFile delete) {
          found.deletes.add(
              delete.copyWithStats(Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId())));
        } else {
          found.data.add(((DataFile) file).copyWithoutStats());
        }
      }
    }

    private Optional<Finding> probe(TableView table, ContentFile<?> file) {
      return named.contains(file.location())
          ? Optional.of(Finding.of(table, file, Fault.NAMED, ""))
          : FileProbe.probe(table, file);
    }
  }

  static String id(ContentFile<?> file) {
    return file instanceof DeleteFile delete ? Deletes.id(delete) : file.location();
  }

  static List<ContentFile<?>> entries(TableView table, ManifestFile manifest) {
    List<ContentFile<?>> files = new ArrayList<>();
    try (var reader = RawManifests.open(table, manifest)) {
      reader.forEach(files::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (files.size() < RawManifests.liveCount(manifest)) {
      throw new SinterException(
          Code.DAMAGED_TABLE,
          "%d live files, not %d".formatted(files.size(), RawManifests.liveCount(manifest)));
    }
    return files;
  }

  private <T> List<T> read(TableView table, String location, long rows, Supplier<List<T>> reader) {
    try {
      return reader.get();
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e);
      boolean exists = table.io().newInputFile(location).exists();
      Fault fault = problem.code() == Code.DAMAGED_TABLE ? Fault.TRUNCATED : Fault.UNREADABLE;
      findings.add(
          new Finding(
              exists ? fault : Fault.MISSING,
              Finding.METADATA,
              location,
              "",
              rows,
              exists ? problem.message() : ""));
      return List.of();
    }
  }

  /** The entries that share a key with another, by that key. */
  static <F> Map<String, List<F>> repeats(Stream<F> files, Function<F, String> key) {
    Map<String, List<F>> groups =
        files.collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    groups.values().removeIf(group -> group.size() == 1);
    return groups;
  }

  private void findRepeats(TableView table) {
    Stream<ContentFile<?>> whole =
        Stream.concat(data.stream(), deletes.stream().filter(file -> !ContentFileUtil.isDV(file)));
    for (List<ContentFile<?>> same : repeats(whole, file -> file.location()).values()) {
      findings.add(Finding.of(table, same.get(0), Fault.LISTED_TWICE, same.size() + " entries"));
    }
    Map<String, List<DeleteFile>> vectors =
        repeats(deletes.stream().filter(ContentFileUtil::isDV), DeleteFile::referencedDataFile);
    for (DataFile file : data) {
      List<DeleteFile> own = vectors.remove(file.location());
      if (own != null) {
        findings.add(Finding.of(table, file, Fault.TWO_VECTORS, own.size() + " deletion vectors"));
      }
    }
  }

  /** Whatever else would make a compaction refuse the table. */
  private void checkConsistent(TableView table) {
    try {
      new LiveFiles(table.metadata().specsById(), data, deletes);
    } catch (SinterException e) {
      String list = table.metadata().currentSnapshot().manifestListLocation();
      findings.add(
          new Finding(Fault.INCONSISTENT, Finding.METADATA, list, "", 0, Problem.of(e).message()));
    }
  }
}
