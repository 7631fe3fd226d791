package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Finds the entries that concern a few files of a large snapshot. It remembers only fingerprints of
 * the others, and reads a manifest again only if they show that its answer has changed. A collision
 * adds an entry.
 */
@Internal
public final class RelatedEntries {
  private static final long EVERY_PARTITION = Fingerprints.of("");
  private static final Set<Integer> PATH_COLUMN =
      Set.of(MetadataColumns.DELETE_FILE_PATH.fieldId());

  /** Entries inherit these from the manifest list, so the path is not enough. */
  private record Identity(String path, long sequenceNumber, String firstRowId) {}

  /** The keys of all of a manifest's entries, those that were wanted, and their entries. */
  @SuppressWarnings("ArrayRecordComponent") // Boxed, they would take three times the memory.
  private record Read(long[] keys, long[] wanted, List<ContentFile<?>> entries) {}

  private final IoParallelism ioParallelism;
  private final Map<Identity, Read> reads = new ConcurrentHashMap<>();

  public RelatedEntries(IoParallelism ioParallelism) {
    this.ioParallelism = ioParallelism;
  }

  /**
   * Every entry with one of these {@link Fingerprints#ofPath paths}, those listed twice too, and
   * every delete file that names one or may apply to one. They lack their statistics.
   */
  public ManifestCache.Entries find(
      TableView table, List<ManifestFile> manifests, LongPredicate paths) {
    List<DataFile> data = find(table, manifests, ManifestContent.DATA, paths, DataFile.class);
    Fingerprints scopes = new Fingerprints();
    for (DataFile file : data) {
      scopes.add(key(Partition.of(file)));
      scopes.add(EVERY_PARTITION);
    }
    return new ManifestCache.Entries(
        data,
        find(
            table,
            manifests,
            ManifestContent.DELETES,
            paths.or(scopes::contains),
            DeleteFile.class));
  }

  private <F> List<F> find(
      TableView table,
      List<ManifestFile> manifests,
      ManifestContent content,
      LongPredicate wanted,
      Class<F> type) {
    List<Supplier<Read>> looks = new ArrayList<>();
    for (ManifestFile manifest : manifests) {
      if (manifest.content() == content
          && (manifest.hasAddedFiles() || manifest.hasExistingFiles())) {
        looks.add(() -> lookUp(table, manifest, wanted));
      }
    }
    return ioParallelism.all(looks).stream()
        .flatMap(read -> read.entries().stream())
        .map(type::cast)
        .toList();
  }

  private Read lookUp(TableView table, ManifestFile manifest, LongPredicate wanted) {
    Identity identity =
        new Identity(
            manifest.path(), manifest.sequenceNumber(), String.valueOf(manifest.firstRowId()));
    Read read = reads.get(identity);
    if (read == null || !Arrays.equals(read.wanted(), among(read.keys(), wanted))) {
      read = read(table, manifest, wanted);
      reads.put(identity, read);
    }
    return read;
  }

  private static long[] among(long[] keys, LongPredicate wanted) {
    return Arrays.stream(keys).filter(wanted).toArray();
  }

  private static Read read(TableView table, ManifestFile manifest, LongPredicate wanted) {
    LongStream.Builder all = LongStream.builder();
    List<ContentFile<?>> entries = new ArrayList<>();
    try {
      RawManifests.forEachFile(
          table,
          manifest,
          file -> {
            long own = Fingerprints.ofPath(file.location());
            all.add(own);
            if (file instanceof DeleteFile delete) {
              long scope = scope(table, delete);
              all.add(scope);
              if (wanted.test(own) || wanted.test(scope)) {
                entries.add(delete.copyWithStats(PATH_COLUMN));
              }
            } else if (wanted.test(own)) {
              entries.add(((DataFile) file).copyWithoutStats());
            }
          });
    } catch (SinterException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new SinterException(
          Code.UNREADABLE_FILE, "Cannot read " + manifest.path() + ": " + Problem.cause(e), e);
    }
    long[] keys = all.build().toArray();
    return new Read(keys, among(keys, wanted), entries);
  }

  private static long scope(TableView table, DeleteFile file) {
    String target = ContentFileUtil.referencedDataFileLocation(file);
    if (target != null) {
      return Fingerprints.ofPath(target);
    }
    return LiveFiles.isEquality(file) && table.spec(file).isUnpartitioned()
        ? EVERY_PARTITION
        : key(Partition.of(file));
  }

  private static long key(Partition partition) {
    return Fingerprints.of("partition " + partition.hashCode());
  }
}
