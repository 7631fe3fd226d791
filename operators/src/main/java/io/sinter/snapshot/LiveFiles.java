package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Files of one snapshot, and which deletes apply to which data. Immutable.
 *
 * <p>It may hold a part of the snapshot. Whoever chose that part must have taken every delete of
 * the data files that it asks about, and every data file under the deletes that it would drop.
 */
@Internal
public final class LiveFiles {
  private static final Comparator<ContentFile<?>> OLDEST_FIRST =
      Comparator.comparingLong(LiveFiles::sequence);

  private final Map<Integer, PartitionSpec> specs;
  private final Map<String, DataFile> data = new LinkedHashMap<>();
  private final Map<Partition, List<DataFile>> partitions = new LinkedHashMap<>();
  private final Map<String, DeleteFile> deletes = new LinkedHashMap<>();
  private final Map<String, List<DeleteFile>> byTarget = new LinkedHashMap<>();
  private final Map<Partition, List<DeleteFile>> sharedPositions = new HashMap<>();
  private final Map<Partition, List<DeleteFile>> equalities = new HashMap<>();
  private final List<DeleteFile> globalEqualities = new ArrayList<>();

  public static LiveFiles at(
      TableView table, @Nullable Snapshot snapshot, ManifestCache manifests) {
    return of(table, manifests.read(table, snapshot));
  }

  public static LiveFiles of(TableView table, ManifestCache.Entries entries) {
    return new LiveFiles(table.specs(), entries.data(), entries.deletes());
  }

  /**
   * Indexes the files.
   *
   * @throws SinterException if engines could disagree about the rows in these files
   */
  public LiveFiles(
      Map<Integer, PartitionSpec> specs,
      Collection<DataFile> dataFiles,
      Collection<DeleteFile> deleteFiles) {
    this.specs = specs;
    for (DataFile file : dataFiles.stream().sorted(OLDEST_FIRST).toList()) {
      if (data.put(file.location(), file) != null) {
        throw damaged("data file " + file.location() + " is listed twice");
      }
      partitions.computeIfAbsent(Partition.of(file), key -> new ArrayList<>()).add(file);
    }
    deleteFiles.stream().sorted(OLDEST_FIRST).forEach(this::add);
    byTarget.forEach(this::checkVectors);
    PathSpellingCheck.checkSpelling(byTarget.keySet(), data.keySet());
  }

  private void add(DeleteFile file) {
    // Removing a path removes each of its entries, whatever their sequence numbers.
    if (deletes.put(ApplicableDeletes.id(file), file) != null) {
      throw damaged("delete file " + file.location() + " is listed twice");
    }
    String target = ContentFileUtil.referencedDataFileLocation(file);
    if (target != null) {
      byTarget.computeIfAbsent(target, key -> new ArrayList<>()).add(file);
    } else if (isGlobal(file)) {
      globalEqualities.add(file);
    } else {
      (isEquality(file) ? equalities : sharedPositions)
          .computeIfAbsent(Partition.of(file), key -> new ArrayList<>())
          .add(file);
    }
  }

  private void checkVectors(String target, List<DeleteFile> files) {
    DataFile file = data.get(target);
    List<DeleteFile> vectors = files.stream().filter(ContentFileUtil::isDV).toList();
    if (file != null && vectors.size() > 1) {
      throw damaged("data file " + target + " has " + vectors.size() + " deletion vectors");
    }
    if (file != null && !vectors.isEmpty() && sequence(vectors.get(0)) < sequence(file)) {
      throw damaged("the deletion vector of " + target + " is older than the file");
    }
  }

  private static SinterException damaged(String what) {
    return new SinterException(Code.DAMAGED_TABLE, "The table is damaged: " + what);
  }

  /** The data sequence number; 0 on a v1 table. */
  public static long sequence(ContentFile<?> file) {
    Long number = file.dataSequenceNumber();
    return number == null ? 0 : number;
  }

  public static boolean isEquality(DeleteFile file) {
    return file.content() == FileContent.EQUALITY_DELETES;
  }

  /** Whether this is an equality delete that applies to every partition of every spec. */
  public boolean isGlobal(DeleteFile file) {
    PartitionSpec spec = specs.get(file.specId());
    return isEquality(file) && spec != null && spec.isUnpartitioned();
  }

  public Map<Integer, PartitionSpec> specs() {
    return specs;
  }

  /** Oldest first. */
  public Collection<DataFile> data() {
    return data.values();
  }

  public @Nullable DataFile data(String location) {
    return data.get(location);
  }

  /** The data files of each partition, oldest first. */
  public Map<Partition, List<DataFile>> partitions() {
    return partitions;
  }

  /** Oldest first. */
  public Collection<DeleteFile> deletes() {
    return deletes.values();
  }

  /** Whether the file is live with the same sequence number, and so has the same effect. */
  public boolean contains(DeleteFile file) {
    DeleteFile live = deletes.get(ApplicableDeletes.id(file));
    return live != null && sequence(live) == sequence(file);
  }

  /** Whether the file is live with the same sequence number, and so meets the same deletes. */
  public boolean contains(DataFile file) {
    DataFile live = data.get(file.location());
    return live != null && sequence(live) == sequence(file);
  }

  /** The entries of data files that are known to be live, in the given order. */
  public List<DataFile> data(List<String> locations) {
    return locations.stream().map(path -> Objects.requireNonNull(data.get(path), path)).toList();
  }

  /** The delete files that name this data file alone, whether or not they apply to it. */
  public List<DeleteFile> deletesNaming(String location) {
    return byTarget.getOrDefault(location, List.of());
  }

  /** What a reader applies to the file. The lists are views, so this takes logarithmic time. */
  public ApplicableDeletes deletesFor(DataFile file) {
    long sequence = sequence(file);
    Partition partition = Partition.of(file);
    List<DeleteFile> naming = deletesNaming(file.location());
    List<DeleteFile> vector = naming.stream().filter(ContentFileUtil::isDV).toList();
    return new ApplicableDeletes(
        vector.isEmpty() ? since(naming, sequence) : vector,
        vector.isEmpty() ? since(sharedPositions.get(partition), sequence) : List.of(),
        since(equalities.get(partition), sequence + 1),
        since(globalEqualities, sequence + 1));
  }

  /** Whether a reader applies the positions that this live delete lists for this data file. */
  public boolean appliesByPosition(DeleteFile delete, DataFile file) {
    ApplicableDeletes applying = deletesFor(file);
    if (ContentFileUtil.isFileScoped(delete)) {
      return applying.own().stream()
          .map(ApplicableDeletes::id)
          .anyMatch(ApplicableDeletes.id(delete)::equals);
    }
    return !applying.sharedPositions().isEmpty()
        && sequence(delete) >= sequence(file)
        && Partition.of(delete).equals(Partition.of(file));
  }

  private static List<DeleteFile> since(@Nullable List<DeleteFile> sorted, long sequence) {
    if (sorted == null) {
      return List.of();
    }
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sequence(sorted.get(middle)) < sequence) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return sorted.subList(low, sorted.size());
  }

  /** The delete files that apply to at least one of the data files, oldest first. */
  public List<DeleteFile> deletesFor(Collection<DataFile> files) {
    List<DeleteFile> found = new ArrayList<>();
    // Each shared list is a suffix of its partition's, so the longest holds the others.
    Map<Partition, List<DeleteFile>> positions = new LinkedHashMap<>();
    Map<Partition, List<DeleteFile>> keys = new LinkedHashMap<>();
    List<DeleteFile> global = List.of();
    for (DataFile file : files) {
      ApplicableDeletes applying = deletesFor(file);
      Partition partition = Partition.of(file);
      found.addAll(applying.own());
      positions.merge(partition, applying.sharedPositions(), LiveFiles::longer);
      keys.merge(partition, applying.partitionEqualities(), LiveFiles::longer);
      global = longer(global, applying.globalEqualities());
    }
    positions.values().forEach(found::addAll);
    keys.values().forEach(found::addAll);
    found.addAll(global);
    found.sort(OLDEST_FIRST);
    return found;
  }

  private static List<DeleteFile> longer(List<DeleteFile> first, List<DeleteFile> second) {
    return first.size() >= second.size() ? first : second;
  }

  /** The live delete files that apply to none of these data files. */
  public List<DeleteFile> deletesUnusedBy(Collection<DataFile> files) {
    Map<String, DeleteFile> unused = new LinkedHashMap<>(deletes);
    deletesFor(files).forEach(file -> unused.remove(ApplicableDeletes.id(file)));
    return List.copyOf(unused.values());
  }
}
