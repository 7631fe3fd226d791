package io.sinter.snapshot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads manifests, so that a new snapshot costs only its new ones. It remembers an index of each,
 * and the entries that were asked for, without their column statistics. Thread-safe.
 */
@Internal
public final class ManifestCache {
  /** An entry takes about 750 bytes, so these take a tenth of the heap. */
  public static final long MAX_ENTRIES = Runtime.getRuntime().maxMemory() / 10 / 750;

  private static final long INDEX_BYTES = Runtime.getRuntime().maxMemory() / 8;

  /**
   * A manifest this small is kept whole: to read it again would cost a request, and save little.
   */
  private static final int SMALL_MANIFEST_ENTRIES = 1000;

  /** A streaming table replaces manifests all the time. Tasks in flight may still read old ones. */
  private static final Duration KEPT_UNUSED = Duration.ofMinutes(5);

  /** Equal bounds on this column are what makes a position delete file belong to one data file. */
  private static final Set<Integer> PATH_COLUMN =
      Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId());

  /** The statistics, which are the maps, would take half the time of reading a data manifest. */
  private static final List<String> WITHOUT_STATS =
      DataFile.getType(Types.StructType.of()).fields().stream()
          .filter(field -> !field.type().isMapType())
          .map(Types.NestedField::name)
          .toList();

  /** Entries take the types of their partition values from the schema. */
  private record Key(String table, String path, Types.StructType partition) {}

  /** The files that some manifests list as live. */
  public record Entries(List<DataFile> data, List<DeleteFile> deletes) {}

  private static final class Cached {
    private final ManifestIndex index;
    private volatile Instant usedAt;

    Cached(ManifestIndex index, Instant usedAt) {
      this.index = index;
      this.usedAt = usedAt;
    }
  }

  /** A manifest's index, and those of its entries that were asked for. */
  private record Part(ManifestIndex index, List<ContentFile<?>> entries) {}

  private final Cache<Key, Cached> indexes =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(INDEX_BYTES)
          .weigher((Key key, Cached cached) -> cached.index.heapBytes())
          .build();

  /** By their place in the index, with which they go. */
  private final Cache<ManifestIndex, Map<Integer, ContentFile<?>>> entries =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .maximumWeight(MAX_ENTRIES)
          .weigher((ManifestIndex index, Map<Integer, ContentFile<?>> held) -> held.size())
          .build();

  private final IoParallelism ioParallelism;
  private final InstantSource clock;

  public ManifestCache(IoParallelism ioParallelism) {
    this(ioParallelism, InstantSource.system());
  }

  ManifestCache(IoParallelism ioParallelism, InstantSource clock) {
    this.ioParallelism = ioParallelism;
    this.clock = clock;
  }

  public IoParallelism ioParallelism() {
    return ioParallelism;
  }

  /** The manifests of a snapshot; none for an empty table. */
  public static List<ManifestFile> list(TableView table, @Nullable Snapshot snapshot) {
    if (snapshot == null) {
      return List.of();
    }
    try {
      return snapshot.allManifests(table.io());
    } catch (RuntimeException e) {
      throw unreadable(snapshot.manifestListLocation(), e);
    }
  }

  /** The live entries in full, with their statistics. They are not remembered. */
  public static ManifestReader<? extends ContentFile<?>> open(
      TableView table, ManifestFile manifest) {
    FixedPartitionCheck.check(table, manifest);
    return manifest.content() == ManifestContent.DATA
        ? ManifestFiles.read(manifest, table.io(), table.specs())
        : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs());
  }

  /** Every entry, at about 1 KB each. Work on a part of a table begins with its index instead. */
  public Entries read(TableView table, @Nullable Snapshot snapshot) {
    Predicate<IndexedFile> all = file -> true;
    return join(parts(table, withLiveFiles(list(table, snapshot)), all, all, () -> forget(table)));
  }

  public Entries read(TableView table, List<ManifestFile> manifests) {
    return read(table, manifests, file -> true);
  }

  /** The entries that are wanted. Several threads may call the predicate at once. */
  public Entries read(
      TableView table, List<ManifestFile> manifests, Predicate<IndexedFile> wanted) {
    return join(parts(table, withLiveFiles(manifests), wanted, wanted, () -> {}));
  }

  private static Entries join(List<Part> parts) {
    Entries all = new Entries(new ArrayList<>(), new ArrayList<>());
    for (Part part : parts) {
      for (ContentFile<?> file : part.entries) {
        if (file instanceof DeleteFile delete) {
          all.deletes.add(delete);
        } else {
          all.data.add((DataFile) file);
        }
      }
    }
    return all;
  }

  /**
   * Indexes a snapshot.
   *
   * @param likely the entries that will probably be loaded next, and are kept if they are met
   */
  public SnapshotIndex index(
      TableView table, @Nullable Snapshot snapshot, Predicate<IndexedFile> likely) {
    List<ManifestFile> manifests = withLiveFiles(list(table, snapshot));
    List<Part> parts = parts(table, manifests, file -> false, likely, () -> forget(table));
    return new SnapshotIndex(table, this, manifests, parts.stream().map(Part::index).toList());
  }

  /** The index of each manifest, in order. */
  public List<ManifestIndex> index(TableView table, List<ManifestFile> manifests) {
    return parts(table, manifests, file -> false, file -> false, () -> {}).stream()
        .map(Part::index)
        .toList();
  }

  public static List<ManifestFile> withLiveFiles(List<ManifestFile> manifests) {
    return manifests.stream().filter(m -> m.hasAddedFiles() || m.hasExistingFiles()).toList();
  }

  /**
   * Only a miss makes the cache grow, and an idle table keeps its manifests for its next commit.
   */
  private void forget(TableView table) {
    Instant unusedSince = clock.instant().minus(KEPT_UNUSED);
    indexes
        .asMap()
        .entrySet()
        .removeIf(
            each ->
                each.getKey().table().equals(table.uuid())
                    && each.getValue().usedAt.isBefore(unusedSince));
  }

  private List<Part> parts(
      TableView table,
      List<ManifestFile> manifests,
      Predicate<IndexedFile> wanted,
      Predicate<IndexedFile> likely,
      Runnable onMiss) {
    List<@Nullable Part> parts = new ArrayList<>();
    List<Supplier<Part>> missing = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      Key key =
          new Key(
              table.uuid(),
              manifest.path(),
              table.spec(manifest.partitionSpecId()).partitionType());
      ManifestIndex index = cachedIndex(key, manifest);
      Part part = index == null ? null : cachedPart(index, wanted);
      parts.add(part);
      if (part == null) {
        missing.add(() -> load(table, manifest, key, wanted, likely));
      }
    }
    if (!missing.isEmpty()) {
      onMiss.run();
    }
    var loaded = ioParallelism.all(missing).iterator();
    return parts.stream().map(part -> part == null ? loaded.next() : part).toList();
  }

  private @Nullable ManifestIndex cachedIndex(Key key, ManifestFile manifest) {
    Cached cached = indexes.getIfPresent(key);
    if (cached == null || !cached.index.holdsFor(manifest)) {
      return null;
    }
    cached.usedAt = clock.instant();
    return cached.index;
  }

  /** Null unless every entry that is wanted is held. */
  private @Nullable Part cachedPart(ManifestIndex index, Predicate<IndexedFile> wanted) {
    Map<Integer, ContentFile<?>> held = held(index);
    List<IndexedFile> files = index.files();
    List<ContentFile<?>> found = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      if (wanted.test(files.get(i))) {
        ContentFile<?> entry = held.get(i);
        if (entry == null) {
          return null;
        }
        found.add(entry);
      }
    }
    return new Part(index, found);
  }

  private Map<Integer, ContentFile<?>> held(ManifestIndex index) {
    return Objects.requireNonNullElse(entries.getIfPresent(index), Map.of());
  }

  private Part load(
      TableView table,
      ManifestFile manifest,
      Key key,
      Predicate<IndexedFile> wanted,
      Predicate<IndexedFile> likely) {
    var builder = new ManifestIndex.Builder(manifest, table.spec(manifest.partitionSpecId()));
    boolean small = isSmall(manifest);
    Map<Integer, ContentFile<?>> kept = new HashMap<>();
    List<ContentFile<?>> found = new ArrayList<>();
    int place = 0;
    ManifestReader<? extends ContentFile<?>> reader = openWithoutStats(table, manifest);
    try (reader) {
      for (ContentFile<?> entry : reader) {
        IndexedFile file = builder.add(entry);
        boolean isWanted = wanted.test(file);
        if (isWanted || small || likely.test(file)) {
          ContentFile<?> copy = withoutStats(entry);
          kept.put(place, copy);
          if (isWanted) {
            found.add(copy);
          }
        }
        place++;
      }
    } catch (IOException | RuntimeException e) {
      throw unreadable(manifest.path(), e);
    }
    checkComplete(manifest, place);
    ManifestIndex index = cachedIndex(key, manifest);
    if (index == null) {
      index = builder.build();
      indexes.put(key, new Cached(index, clock.instant()));
    }
    kept.putAll(held(index));
    entries.put(index, kept);
    return new Part(index, found);
  }

  private static boolean isSmall(ManifestFile manifest) {
    Integer added = manifest.addedFilesCount();
    Integer existing = manifest.existingFilesCount();
    return added == null || existing == null || added + existing <= SMALL_MANIFEST_ENTRIES;
  }

  private static ManifestReader<? extends ContentFile<?>> openWithoutStats(
      TableView table, ManifestFile manifest) {
    try {
      ManifestReader<? extends ContentFile<?>> reader = open(table, manifest);
      return reader.isDeleteManifestReader() ? reader : reader.select(WITHOUT_STATS);
    } catch (SinterException e) {
      throw e;
    } catch (RuntimeException e) {
      throw unreadable(manifest.path(), e);
    }
  }

  private static ContentFile<?> withoutStats(ContentFile<?> entry) {
    return entry instanceof DeleteFile delete
        ? delete.copyWithStats(PATH_COLUMN)
        : ((DataFile) entry).copyWithoutStats();
  }

  /** Avro reads a file that was cut at a block boundary without complaint. */
  public static void checkComplete(ManifestFile manifest, int found) {
    Integer added = manifest.addedFilesCount();
    Integer existing = manifest.existingFilesCount();
    if (added != null && existing != null && found < added + existing) {
      throw new SinterException(
          Code.DAMAGED_TABLE,
          "Manifest %s lists %d live files, but the manifest list says %d"
              .formatted(manifest.path(), found, added + existing));
    }
  }

  static SinterException unreadable(String location, Exception cause) {
    return new SinterException(
        Code.UNREADABLE_FILE, "Cannot read " + location + ": " + Problem.cause(cause), cause);
  }
}
