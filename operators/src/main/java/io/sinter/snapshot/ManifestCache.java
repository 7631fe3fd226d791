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
import java.util.List;
import java.util.Set;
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
 * Reads the live entries of manifests, and remembers them, so that a new snapshot costs only its
 * new manifests. Column statistics are left out. Thread-safe.
 */
@Internal
public final class ManifestCache {
  /** An entry takes about 1 KB, so the cache takes about a fifth of the heap at most. */
  private static final long MAX_ENTRIES = Runtime.getRuntime().maxMemory() / 5 / 1024;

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

  /** Entries inherit these from the manifest list and the schema, so the path is not enough. */
  private record Key(
      String table,
      String path,
      long sequenceNumber,
      @Nullable Long firstRowId,
      Types.StructType partition) {}

  /** The files that some manifests list as live. */
  public record Entries(List<DataFile> data, List<DeleteFile> deletes) {}

  private static final class Cached {
    private final Entries entries;
    private volatile Instant usedAt;

    Cached(Entries entries, Instant usedAt) {
      this.entries = entries;
      this.usedAt = usedAt;
    }
  }

  private final Cache<Key, Cached> cache =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(MAX_ENTRIES)
          .weigher(
              (Key key, Cached held) -> 1 + held.entries.data.size() + held.entries.deletes.size())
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

  public Entries read(TableView table, @Nullable Snapshot snapshot) {
    Instant cutoff = clock.instant().minus(KEPT_UNUSED);
    // Only a miss makes the cache grow, and an idle table keeps its manifests for its next commit.
    return read(table, list(table, snapshot), () -> forget(table, cutoff));
  }

  public Entries read(TableView table, List<ManifestFile> manifests) {
    return read(table, manifests, () -> {});
  }

  /** At least the data files at these locations, and every delete file that may apply to them. */
  public Entries ofFiles(TableView table, Snapshot snapshot, List<String> locations) {
    return read(table, snapshot);
  }

  private void forget(TableView table, Instant unusedSince) {
    cache
        .asMap()
        .entrySet()
        .removeIf(
            each ->
                each.getKey().table().equals(table.uuid())
                    && each.getValue().usedAt.isBefore(unusedSince));
  }

  private Entries read(TableView table, List<ManifestFile> manifests, Runnable onMiss) {
    List<Entries> parts = new ArrayList<>();
    List<Supplier<Entries>> missing = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      if (manifest.hasAddedFiles() || manifest.hasExistingFiles()) {
        Key key = key(table, manifest);
        Cached cached = cache.getIfPresent(key);
        parts.add(cached == null ? null : cached.entries);
        if (cached == null) {
          missing.add(() -> load(table, manifest, key));
        } else {
          cached.usedAt = clock.instant();
        }
      }
    }
    if (!missing.isEmpty()) {
      onMiss.run();
    }
    var loaded = ioParallelism.all(missing).iterator();
    Entries all = new Entries(new ArrayList<>(), new ArrayList<>());
    for (Entries part : parts) {
      Entries entries = part == null ? loaded.next() : part;
      all.data.addAll(entries.data);
      all.deletes.addAll(entries.deletes);
    }
    return all;
  }

  private static Key key(TableView table, ManifestFile manifest) {
    return new Key(
        table.uuid(),
        manifest.path(),
        manifest.sequenceNumber(),
        manifest.firstRowId(),
        table.spec(manifest.partitionSpecId()).partitionType());
  }

  private Entries load(TableView table, ManifestFile manifest, Key key) {
    FixedPartitionCheck.check(table, manifest);
    var specs = table.specs();
    Entries entries;
    try {
      entries =
          manifest.content() == ManifestContent.DATA
              ? new Entries(
                  files(ManifestFiles.read(manifest, table.io(), specs).select(WITHOUT_STATS)),
                  List.of())
              : new Entries(
                  List.of(), files(ManifestFiles.readDeleteManifest(manifest, table.io(), specs)));
    } catch (IOException | RuntimeException e) {
      throw unreadable(manifest.path(), e);
    }
    checkComplete(manifest, entries.data.size() + entries.deletes.size());
    cache.put(key, new Cached(entries, clock.instant()));
    return entries;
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

  private static <F extends ContentFile<F>> List<F> files(ManifestReader<F> manifest)
      throws IOException {
    List<F> files = new ArrayList<>();
    try (manifest) {
      for (F file : manifest) {
        files.add(
            manifest.isDeleteManifestReader()
                ? file.copyWithStats(PATH_COLUMN)
                : file.copyWithoutStats());
      }
    }
    return files;
  }

  static SinterException unreadable(String location, Exception cause) {
    return new SinterException(
        Code.UNREADABLE_FILE, "Cannot read " + location + ": " + Problem.cause(cause), cause);
  }
}
