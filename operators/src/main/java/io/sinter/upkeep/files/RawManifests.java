package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Snapshots;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Reads manifests without their partition specs, and notices when one was cut short, which Avro's
 * reader does not.
 */
@Internal
public final class RawManifests {
  private static final int STATUS_DELETED = 2;
  private static final int SYNC_LENGTH = 16;
  private static final Schema ENTRY =
      new Schema(
          Types.NestedField.required(0, "status", Types.IntegerType.get()),
          Types.NestedField.required(
              2, "data_file", Types.StructType.of(DataFile.CONTENT, DataFile.FILE_PATH)));

  /** As little of a manifest list's entry as it takes to read the manifest in full. */
  record Listed(String path, long liveCount) implements Serializable {
    static Listed of(ManifestFile manifest) {
      return new Listed(manifest.path(), RawManifests.liveCount(manifest));
    }
  }

  private RawManifests() {}

  public static List<ManifestFile> list(FileIO io, Snapshot snapshot) {
    String location = snapshot.manifestListLocation();
    // A snapshot remembers its manifests, which is too much to hold for each of thousands.
    Snapshot copy =
        location == null ? snapshot : SnapshotParser.fromJson(SnapshotParser.toJson(snapshot));
    List<ManifestFile> manifests = copy.allManifests(io);
    long listed = manifests.stream().mapToLong(RawManifests::liveCount).sum();
    long expected =
        total(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP)
            + total(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP);
    // Some engines miscount their totals, so a shortfall alone proves nothing.
    if (location != null && listed < expected && isCut(bytes(io, location))) {
      throw new SinterException(Code.DAMAGED_TABLE, "Manifest list " + location + " is truncated");
    }
    return manifests;
  }

  private static long total(Snapshot snapshot, String key) {
    return NumberUtils.toLong(Snapshots.summary(snapshot).get(key));
  }

  /** An Avro file's header and each of its blocks end in the same marker. */
  private static boolean isCut(byte[] avro) {
    String text = new String(avro, StandardCharsets.ISO_8859_1);
    int end = text.length() - SYNC_LENGTH;
    return text.indexOf(text.substring(end)) == end;
  }

  /** Zero if the manifest list does not say. */
  public static long liveCount(ManifestFile manifest) {
    return Objects.requireNonNullElse(manifest.addedFilesCount(), 0)
        + (long) Objects.requireNonNullElse(manifest.existingFilesCount(), 0);
  }

  /** Hands over the locations of the live files. */
  public static void forEachLocation(FileIO io, ManifestFile manifest, Consumer<String> action) {
    forEachEntry(io, Listed.of(manifest), (location, kind) -> action.accept(location));
  }

  /** Hands over the live entries, and throws after the last if some are missing. */
  static void forEachEntry(FileIO io, Listed manifest, BiConsumer<String, FileKind> action) {
    checkComplete(manifest, forEachEntry(io.newInputFile(manifest.path()), action));
  }

  private static void checkComplete(Listed manifest, long found) {
    if (found < manifest.liveCount()) {
      throw new SinterException(
          Code.DAMAGED_TABLE,
          "Manifest %s lists %d live files, but the manifest list says %d"
              .formatted(manifest.path(), found, manifest.liveCount()));
    }
  }

  /** Returns how many there were. */
  static long forEachEntry(InputFile manifest, BiConsumer<String, FileKind> action) {
    long count = 0;
    try (CloseableIterable<StructLike> rows =
        InternalData.read(FileFormat.AVRO, manifest).project(ENTRY).build()) {
      for (StructLike row : rows) {
        if (row.get(0, Integer.class) != STATUS_DELETED) {
          StructLike file = row.get(1, StructLike.class);
          count++;
          action.accept(
              file.get(1, CharSequence.class).toString(),
              kind(Objects.requireNonNullElse(file.get(0, Integer.class), 0)));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return count;
  }

  private static FileKind kind(int content) {
    if (content == FileContent.DATA.id()) {
      return FileKind.DATA;
    }
    return content == FileContent.POSITION_DELETES.id()
        ? FileKind.POSITION_DELETES
        : FileKind.EQUALITY_DELETES;
  }

  private static byte[] bytes(FileIO io, String location) {
    try (InputStream in = io.newInputFile(location).newStream()) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hands over the live files, with their statistics. */
  public static void forEachFile(
      TableView table, ManifestFile manifest, Consumer<ContentFile<?>> action) {
    try (Reader reader = new Reader(table, manifest, 0, Long.MAX_VALUE)) {
      for (var files = reader.next(1); !files.isEmpty(); files = reader.next(1)) {
        files.forEach(action);
      }
    }
  }

  /** Reads a range of a manifest's live files, with their statistics. Only {@link #next} throws. */
  public static final class Reader implements AutoCloseable {
    private final TableView table;
    private final ManifestFile manifest;
    private final long from;
    private final long to;
    private @Nullable ManifestReader<? extends ContentFile<?>> reader;
    private @Nullable Iterator<? extends ContentFile<?>> files;
    private long position;

    public Reader(TableView table, ManifestFile manifest, long from, long to) {
      this.table = table;
      this.manifest = manifest;
      this.from = from;
      this.to = to;
    }

    /** Up to this many more; none at the end. */
    public List<ContentFile<?>> next(int most) {
      if (files == null) {
        reader = ManifestCache.open(table, manifest);
        files = reader.iterator();
      }
      List<ContentFile<?>> some = new ArrayList<>();
      while (some.size() < most && position < to) {
        if (!files.hasNext()) {
          checkComplete(Listed.of(manifest), position);
          break;
        }
        ContentFile<?> file = files.next();
        if (position++ >= from) {
          some.add(file);
        }
      }
      return some;
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(reader);
    }
  }
}
