package io.sinter.snapshot;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.sinter.Internal;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ManifestIndex} keeps of one live entry: a tenth of its size, and enough to tell
 * whether some work needs the entry itself.
 *
 * @param dataFile the {@link #hash} of a data file's location, or of the one that a delete names; 0
 *     for a delete that names none
 * @param sequence the data sequence number
 * @param bytes what a reader must read of it
 * @param sortedRun its {@link SortedRunMark}
 * @param supported whether {@link TableSupportCheck} has nothing against it
 * @param fingerprint equal for two entries only if they say the same of the same file, their column
 *     statistics aside
 */
@Internal
public record IndexedFile(
    Kind kind,
    Partition partition,
    long dataFile,
    long sequence,
    long fileSequence,
    long bytes,
    long rows,
    long sortedRun,
    boolean supported,
    long fingerprint) {
  private static final Hasher64 HASHER = Hashing.farmHashNa();

  /** What a file holds and, for a delete file, what it applies to. */
  public enum Kind {
    DATA,
    VECTOR,
    FILE_POSITIONS,
    PARTITION_POSITIONS,
    PARTITION_EQUALITIES,
    GLOBAL_EQUALITIES
  }

  static IndexedFile of(ContentFile<?> file, Partition partition, boolean unpartitioned) {
    Kind kind = Kind.DATA;
    String id = file.location();
    String dataFile = file.location();
    long bytes = file.fileSizeInBytes();
    if (file instanceof DeleteFile delete) {
      id = ApplicableDeletes.id(delete);
      dataFile = ContentFileUtil.referencedDataFileLocation(delete);
      kind = kind(delete, dataFile != null, unpartitioned);
      bytes = ApplicableDeletes.bytes(delete);
    }
    return new IndexedFile(
        kind,
        partition,
        dataFile == null ? 0 : hash(dataFile),
        LiveFiles.sequence(file),
        Objects.requireNonNullElse(file.fileSequenceNumber(), 0L),
        bytes,
        file.recordCount(),
        kind == Kind.DATA ? SortedRunMark.of(file) : 0,
        TableSupportCheck.objection(file) == null,
        fingerprint(file, id, dataFile, partition));
  }

  private static Kind kind(DeleteFile delete, boolean namesDataFile, boolean unpartitioned) {
    if (LiveFiles.isEquality(delete)) {
      return unpartitioned ? Kind.GLOBAL_EQUALITIES : Kind.PARTITION_EQUALITIES;
    } else if (!namesDataFile) {
      return Kind.PARTITION_POSITIONS;
    }
    return ContentFileUtil.isDV(delete) ? Kind.VECTOR : Kind.FILE_POSITIONS;
  }

  /** The {@link #fingerprint} that an index has for an entry. */
  public static long fingerprint(ContentFile<?> file) {
    return of(file, Partition.of(file), false).fingerprint;
  }

  private static long fingerprint(
      ContentFile<?> file, String id, @Nullable String dataFile, Partition partition) {
    HashStream64 hash =
        HASHER
            .hashStream()
            .putString(id)
            .putString(id.equals(dataFile) ? "" : String.valueOf(dataFile))
            .putInt(file.content().id())
            .putLong(LiveFiles.sequence(file))
            .putLong(Objects.requireNonNullElse(file.fileSequenceNumber(), 0L))
            .putLong(Objects.requireNonNullElse(file.firstRowId(), -1L))
            .putLong(file.recordCount())
            .putLong(file.fileSizeInBytes())
            .putString(file.format().name())
            .putString(String.valueOf(file.equalityFieldIds()))
            .putInt(partition.specId());
    for (Object value : partition.values()) {
      hash.putBoolean(value == null);
      if (value instanceof ByteBuffer bytes) {
        hash.putByteArray(ByteBuffers.toByteArray(bytes));
      } else {
        hash.putString(String.valueOf(value));
      }
    }
    return hash.getAsLong();
  }

  /**
   * The same for every spelling of a location. A hash only ever chooses which entries to load, and
   * those are then compared by location.
   */
  public static long hash(String location) {
    return HASHER.hashCharsToLong(PathSpellingCheck.bare(location));
  }

  public static Set<Long> hashes(Collection<String> locations) {
    return locations.stream().map(IndexedFile::hash).collect(Collectors.toCollection(HashSet::new));
  }

  public boolean isData() {
    return kind == Kind.DATA;
  }

  /** Whether it is a delete file that names one data file. */
  public boolean isFileScoped() {
    return kind == Kind.VECTOR || kind == Kind.FILE_POSITIONS;
  }
}
