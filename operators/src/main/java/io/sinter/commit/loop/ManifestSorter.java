package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.FixedPartitionCheck;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Copies the live entries of manifests into new ones, in partition order. */
@Internal
public final class ManifestSorter {
  private static final int STATUS_DELETED = 2;
  private static final Schema ENTRY =
      new Schema(
          Types.NestedField.required(0, "status", Types.IntegerType.get()),
          Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));

  private final TableView table;
  private final IoParallelism ioParallelism;
  private final List<String> fields;
  private final Supplier<String> locations;
  private final int maxEntries;

  /** Where an entry is, among the live ones of its manifest. */
  private record Place(ManifestFile manifest, int index, StructLike partition, long snapshotId) {}

  public ManifestSorter(
      TableView table,
      IoParallelism ioParallelism,
      List<String> fields,
      Supplier<String> locations) {
    this(table, ioParallelism, fields, locations, Integer.MAX_VALUE);
  }

  /** One whose manifests end at so many entries, even below the table's target size. */
  public ManifestSorter(
      TableView table,
      IoParallelism ioParallelism,
      List<String> fields,
      Supplier<String> locations,
      int maxEntries) {
    this.maxEntries = maxEntries;
    this.table = table;
    this.ioParallelism = ioParallelism;
    this.fields = fields;
    this.locations = locations;
  }

  /** Old lists have no counts. */
  public static boolean canRewrite(ManifestFile manifest) {
    return manifest.keyMetadata() == null
        && manifest.addedFilesCount() != null
        && manifest.existingFilesCount() != null;
  }

  public static long targetBytes(TableView table) {
    return table
        .metadata()
        .propertyAsLong(
            TableProperties.MANIFEST_TARGET_SIZE_BYTES,
            TableProperties.MANIFEST_TARGET_SIZE_BYTES_DEFAULT);
  }

  /** The manifests must share their content and their spec. */
  public List<ManifestFile> rewrite(List<ManifestFile> group) {
    return rewrite(group, (manifest, index) -> true);
  }

  /** The same for some entries, each known by its place among the live ones of its manifest. */
  public List<ManifestFile> rewrite(
      List<ManifestFile> group, BiPredicate<ManifestFile, Integer> chosen) {
    PartitionSpec spec = table.spec(group.get(0).partitionSpecId());
    int version = table.metadata().formatVersion();
    List<Supplier<List<Place>>> reads = new ArrayList<>();
    group.forEach(manifest -> reads.add(() -> places(manifest)));
    List<Place> places =
        ioParallelism.all(reads).stream()
            .flatMap(List::stream)
            .filter(place -> chosen.test(place.manifest(), place.index()))
            .sorted(Comparator.comparing(Place::partition, order(spec)))
            .toList();
    try {
      return group.get(0).content() == ManifestContent.DATA
          ? write(places, DataFile.class, file -> ManifestFiles.write(version, spec, file, null))
          : write(
              places,
              DeleteFile.class,
              file -> ManifestFiles.writeDeleteManifest(version, spec, file, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Comparator<StructLike> order(PartitionSpec spec) {
    List<Types.NestedField> all = spec.partitionType().fields();
    List<String> names = all.stream().map(Types.NestedField::name).toList();
    Comparator<StructLike> order = Comparator.comparingInt(StructLike::size);
    for (String name : fields.isEmpty() ? names : fields) {
      int at = names.indexOf(name);
      if (at >= 0) {
        Type.PrimitiveType type = all.get(at).type().asPrimitiveType();
        Comparator<Object> values = Comparator.nullsFirst(Comparators.forType(type));
        Class<?> javaClass = type.typeId().javaClass();
        order = order.thenComparing(tuple -> (Object) tuple.get(at, javaClass), values);
      }
    }
    return order;
  }

  private List<Place> places(ManifestFile manifest) {
    List<Long> added = snapshotIds(manifest);
    ManifestCache.checkComplete(manifest, added.size());
    List<Place> places = new ArrayList<>();
    read(
        manifest,
        (file, index) ->
            places.add(new Place(manifest, index, file.partition(), added.get(index))));
    return places;
  }

  /** The snapshot that added each live file, which Iceberg's reader does not show. */
  private List<Long> snapshotIds(ManifestFile manifest) {
    FixedPartitionCheck.check(table, manifest);
    List<Long> ids = new ArrayList<>();
    try (CloseableIterable<StructLike> entries =
        InternalData.read(FileFormat.AVRO, table.io().newInputFile(manifest.path()))
            .project(ENTRY)
            .build()) {
      for (StructLike entry : entries) {
        if (entry.get(0, Integer.class) != STATUS_DELETED) {
          ids.add(Objects.requireNonNullElse(entry.get(1, Long.class), manifest.snapshotId()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ids;
  }

  private void read(ManifestFile manifest, ObjIntConsumer<ContentFile<?>> consumer) {
    try (var reader = ManifestCache.open(table, manifest)) {
      int index = 0;
      for (ContentFile<?> file : reader) {
        consumer.accept(file, index++);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private <F extends ContentFile<F>> List<ManifestFile> write(
      List<Place> places, Class<F> type, Function<OutputFile, ManifestWriter<F>> open)
      throws IOException {
    List<ManifestWriter<F>> writers = new ArrayList<>();
    ManifestWriter<F> writer = null;
    int entries = 0;
    int atOnce = entriesAtOnce();
    long targetBytes = targetBytes(table);
    try {
      for (int from = 0; from < places.size(); from += atOnce) {
        List<Place> slice = places.subList(from, Math.min(places.size(), from + atOnce));
        ContentFile<?>[] files = fetch(slice);
        for (int i = 0; i < files.length; i++) {
          if (writer == null) {
            writer = open.apply(table.io().newOutputFile(locations.get()));
            writers.add(writer);
            entries = 0;
          }
          F file = type.cast(files[i]);
          writer.existing(
              file, slice.get(i).snapshotId(), LiveFiles.sequence(file), file.fileSequenceNumber());
          if (++entries == maxEntries || writer.length() >= targetBytes) {
            writer.close();
            writer = null;
          }
        }
      }
    } finally {
      if (writer != null) {
        writer.close();
      }
    }
    return writers.stream().map(ManifestWriter::toManifestFile).toList();
  }

  /** An entry's statistics take about 400 bytes a column, and a slice a tenth of the heap. */
  private int entriesAtOnce() {
    long entryBytes = 1024 + 400L * table.metadata().lastColumnId();
    return (int) Math.min(1 << 20, 1 + Runtime.getRuntime().maxMemory() / 10 / entryBytes);
  }

  private ContentFile<?>[] fetch(List<Place> slice) {
    Map<ManifestFile, Map<Integer, Integer>> slots = new LinkedHashMap<>();
    for (int i = 0; i < slice.size(); i++) {
      slots
          .computeIfAbsent(slice.get(i).manifest(), key -> new HashMap<>())
          .put(slice.get(i).index(), i);
    }
    ContentFile<?>[] files = new ContentFile<?>[slice.size()];
    List<Supplier<ManifestFile>> reads = new ArrayList<>();
    slots.forEach(
        (manifest, wanted) ->
            reads.add(
                () -> {
                  read(
                      manifest,
                      (file, index) ->
                          Optional.ofNullable(wanted.get(index))
                              .ifPresent(slot -> files[slot] = file));
                  return manifest;
                }));
    ioParallelism.all(reads);
    return files;
  }
}
