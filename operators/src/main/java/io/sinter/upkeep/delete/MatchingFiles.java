package io.sinter.upkeep.delete;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.PackedList;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.TableSupportCheck;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.RelatedEntries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.roaringbitmap.RoaringBitmap;

/**
 * The data files that have a matching row. It holds entries only for those, and reads no data file
 * twice.
 */
@Internal
public final class MatchingFiles {
  private static final int DOUBTS_AT_ONCE = 50_000;

  private final UpkeepTarget target;
  private final RowFilter filter;
  private final RelatedEntries related;
  private final Set<String> searchedManifests = new HashSet<>();
  private final List<String> scanned = new PackedList<>();
  private final Fingerprints mayBeScanned = new Fingerprints();
  private final Map<String, RoaringBitmap> matches = new HashMap<>();
  private final Fingerprints matchingPaths = new Fingerprints();

  public MatchingFiles(UpkeepTarget target, Expression predicate, Schema schema) {
    this.target = target;
    this.filter = new RowFilter(predicate, schema);
    this.related = new RelatedEntries(target.ioParallelism());
  }

  /** At least main's files with a match, and the delete files that concern them. */
  LiveFiles at(TableView table) {
    List<ManifestFile> manifests = ManifestCache.list(table, table.metadata().currentSnapshot());
    // This refuses a damaged manifest or an unsupported table before any data is read.
    LiveFiles known = find(table, manifests);
    int before = matches.size();
    scan(table, manifests);
    return matches.size() == before ? known : find(table, manifests);
  }

  /**
   * The locations of the files with a match, deleted or not, in these manifests and all that were
   * searched before. They may be of several snapshots.
   */
  public Set<String> search(TableView table, List<ManifestFile> manifests) {
    scan(table, manifests);
    return Set.copyOf(matches.keySet());
  }

  private void scan(TableView table, List<ManifestFile> manifests) {
    List<DataFile> unread = unread(candidates(table, manifests));
    target.run(
        table, ScanTask.split(table, filter, unread), (found, task) -> matches.putAll(found));
    for (DataFile file : unread) {
      scanned.add(file.location());
      mayBeScanned.add(Fingerprints.of(file.location()));
    }
    manifests.forEach(manifest -> searchedManifests.add(manifest.path()));
    matches.keySet().forEach(location -> matchingPaths.add(Fingerprints.ofPath(location)));
  }

  /** The locations of main's files with a match, deleted or not. */
  public Set<String> liveAt(TableView table) {
    return rows(at(table)).keySet().stream().map(DataFile::location).collect(Collectors.toSet());
  }

  /** The matching rows of those files that have any, deleted or not. */
  Map<DataFile, RoaringBitmap> rows(LiveFiles files) {
    Map<DataFile, RoaringBitmap> hits = new LinkedHashMap<>();
    for (DataFile file : files.data()) {
      RoaringBitmap rows = matches.get(file.location());
      if (rows != null) {
        hits.put(file, rows);
      }
    }
    return hits;
  }

  private LiveFiles find(TableView table, List<ManifestFile> manifests) {
    ManifestCache.Entries entries = related.find(table, manifests, matchingPaths::contains);
    LiveFiles files = new LiveFiles(table.specs(), entries.data(), entries.deletes());
    TableSupportCheck.check(table, files, "delete from");
    return files;
  }

  private List<PackedList<DataFile>> candidates(TableView table, List<ManifestFile> manifests) {
    List<Supplier<PackedList<DataFile>>> searches = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      if (manifest.content() == ManifestContent.DATA
          && !searchedManifests.contains(manifest.path())) {
        searches.add(() -> filter.candidates(table, manifest));
      }
    }
    return target.ioParallelism().all(searches);
  }

  /** A file that is skipped keeps its rows, so a fingerprint alone must not decide that. */
  private List<DataFile> unread(List<PackedList<DataFile>> candidates) {
    List<DataFile> unread = new PackedList<>();
    Map<String, DataFile> doubts = new HashMap<>();
    for (PackedList<DataFile> files : candidates) {
      for (DataFile file : files) {
        if (mayBeScanned.contains(Fingerprints.of(file.location()))) {
          doubts.put(file.location(), file);
        } else {
          unread.add(file);
        }
        if (doubts.size() == DOUBTS_AT_ONCE) {
          settle(doubts, unread);
        }
      }
      files.packed();
    }
    settle(doubts, unread);
    return unread;
  }

  private void settle(Map<String, DataFile> doubts, List<DataFile> unread) {
    if (!doubts.isEmpty()) {
      scanned.forEach(doubts::remove);
      unread.addAll(doubts.values());
      doubts.clear();
    }
  }
}
