package io.sinter.upkeep.fsck;

import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.format.check.FileFinding;
import io.sinter.format.check.FileFinding.Fault;
import io.sinter.io.PackedList;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache.Entries;
import io.sinter.snapshot.Snapshots;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.Workers;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.RawManifests;
import io.sinter.upkeep.files.RelatedEntries;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Looks at the head of main straight from its manifests, since a scan throws on much of what it
 * looks for. Only the first look uses the workers. Later ones probe no sound file again, but each
 * damaged one, so that a repair never rests on a worker that sees another disk or lacks a mount.
 */
final class HeadInspector {
  private record Identity(String path, long sequenceNumber) {
    static Identity of(ManifestFile manifest) {
      return new Identity(manifest.path(), manifest.sequenceNumber());
    }
  }

  private final Set<String> named;
  private final RelatedEntries related;
  private final Fingerprints sound = new Fingerprints();
  private final Map<Identity, List<ProbeTask.Result>> probed = new HashMap<>();
  private UpkeepTarget target;

  HeadInspector(UpkeepTarget target, Collection<String> named) {
    this.target = target;
    this.named = Set.copyOf(named);
    this.related = new RelatedEntries(target.ioParallelism());
  }

  HeadInspection inspect(TableView table) {
    List<FileFinding> findings = new PackedList<>();
    List<ManifestFile> manifests = manifests(table, findings);
    probe(table, manifests);
    List<ManifestFile> readable = new ArrayList<>();
    List<EntryTraces> entries = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      List<ProbeTask.Result> slices = Objects.requireNonNull(probed.get(Identity.of(manifest)));
      Optional<FileFinding> damage =
          slices.stream().flatMap(slice -> Stream.ofNullable(slice.damage())).findFirst();
      if (damage.isPresent()) {
        findings.add(damage.get());
      } else {
        readable.add(manifest);
        slices.forEach(slice -> entries.add(slice.entries()));
        slices.forEach(slice -> findings.addAll(slice.findings()));
      }
    }
    probed.values().removeIf(slices -> !slices.stream().allMatch(ProbeTask.Result::isSound));
    int files = entries.stream().mapToInt(EntryTraces::fileCount).sum();
    HeadInspection found =
        new HeadInspection(files, readable, EntryTraces.suspects(entries), findings);
    if (!found.suspects().isEmpty()) {
      Entries suspects = entries(table, found, Set.of());
      findRepeats(table, suspects, findings);
      if (findings.isEmpty()) {
        checkConsistent(table, suspects, findings);
      }
    }
    return found;
  }

  /** The entries of the suspects and of these files, and the delete files that concern them. */
  Entries entries(TableView table, HeadInspection head, Set<String> locations) {
    Fingerprints paths = new Fingerprints();
    locations.forEach(location -> paths.add(Fingerprints.ofPath(location)));
    return related.find(
        table, head.manifests(), path -> paths.contains(path) || head.suspects().contains(path));
  }

  private static List<ManifestFile> manifests(TableView table, List<FileFinding> findings) {
    Snapshot head = table.metadata().currentSnapshot();
    if (head == null) {
      return List.of();
    }
    try {
      return RawManifests.list(table.io(), head);
    } catch (RuntimeException e) {
      long rows =
          NumberUtils.toLong(Snapshots.summary(head).get(SnapshotSummary.TOTAL_RECORDS_PROP));
      findings.add(ProbeTask.damage(table, String.valueOf(head.manifestListLocation()), rows, e));
      return List.of();
    }
  }

  private void probe(TableView table, List<ManifestFile> manifests) {
    List<ManifestFile> fresh = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      if (probed.putIfAbsent(Identity.of(manifest), new ArrayList<>()) == null) {
        fresh.add(manifest);
      }
    }
    List<ProbeTask> tasks = ProbeTask.split(fresh, named, sound);
    Map<Integer, List<ProbeTask.Result>> inOrder = new TreeMap<>();
    target.run(table, tasks, (results, task) -> inOrder.put(task, results));
    target = target.with(Workers.IN_PROCESS);
    inOrder.forEach(
        (task, results) -> {
          for (int i = 0; i < results.size(); i++) {
            Identity manifest = Identity.of(tasks.get(task).slices().get(i).manifest());
            Objects.requireNonNull(probed.get(manifest)).add(results.get(i));
            results.get(i).entries().addSoundTo(sound);
          }
        });
  }

  private static void findRepeats(TableView table, Entries found, List<FileFinding> findings) {
    Stream<ContentFile<?>> whole =
        Stream.concat(
            found.data().stream(),
            found.deletes().stream().filter(file -> !ContentFileUtil.isDV(file)));
    for (List<ContentFile<?>> same :
        HeadInspection.repeats(whole, file -> file.location()).values()) {
      findings.add(
          FileFinding.of(table, same.get(0), Fault.LISTED_TWICE, same.size() + " entries"));
    }
    Map<String, List<DeleteFile>> vectors =
        HeadInspection.repeats(
            found.deletes().stream().filter(ContentFileUtil::isDV), DeleteFile::referencedDataFile);
    for (DataFile file : found.data()) {
      List<DeleteFile> own = vectors.remove(file.location());
      if (own != null) {
        findings.add(
            FileFinding.of(table, file, Fault.TWO_VECTORS, own.size() + " deletion vectors"));
      }
    }
  }

  /** Whatever else would make a compaction refuse the table. */
  private static void checkConsistent(TableView table, Entries found, List<FileFinding> findings) {
    try {
      new LiveFiles(table.specs(), found.data(), found.deletes());
    } catch (SinterException e) {
      String list = table.metadata().currentSnapshot().manifestListLocation();
      findings.add(
          new FileFinding(
              Fault.INCONSISTENT, FileFinding.METADATA, list, "", 0, Problem.of(e).message()));
    }
  }
}
