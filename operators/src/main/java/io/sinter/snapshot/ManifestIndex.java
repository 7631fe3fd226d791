package io.sinter.snapshot;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.jspecify.annotations.Nullable;

/** The live entries of one manifest in brief, in its order. Immutable, and equal only to itself. */
@Internal
public final class ManifestIndex {
  private static final int FILE_BYTES = 88;
  private static final int PARTITION_BYTES = 150;
  private static final int OVERHEAD_BYTES = 1024;

  private final List<IndexedFile> files;
  private final List<Partition> partitions;
  private final long sequenceNumber;
  private final @Nullable Long firstRowId;
  private final boolean inheritsSequence;
  private final boolean inheritsRowIds;

  private ManifestIndex(Builder builder) {
    this.files = List.copyOf(builder.files);
    this.partitions = List.copyOf(builder.partitions.keySet());
    this.sequenceNumber = builder.manifest.sequenceNumber();
    this.firstRowId = builder.manifest.firstRowId();
    this.inheritsSequence = builder.inheritsSequence;
    this.inheritsRowIds = builder.inheritsRowIds;
  }

  public List<IndexedFile> files() {
    return files;
  }

  public List<Partition> partitions() {
    return partitions;
  }

  /**
   * Whether its entries read the same under this listing of the manifest. Each attempt of a commit
   * lists the manifests that it rewrote with new numbers, which their entries do not inherit.
   */
  boolean holdsFor(ManifestFile listed) {
    boolean sameRowIds =
        Objects.equals(firstRowId, listed.firstRowId())
            || (!inheritsRowIds && firstRowId != null && listed.firstRowId() != null);
    return sameRowIds && (sequenceNumber == listed.sequenceNumber() || !inheritsSequence);
  }

  int heapBytes() {
    return OVERHEAD_BYTES + FILE_BYTES * files.size() + PARTITION_BYTES * partitions.size();
  }

  /** Takes the entries as they are read. */
  static final class Builder {
    private final ManifestFile manifest;
    private final boolean unpartitioned;
    private final List<IndexedFile> files = new ArrayList<>();
    private final Map<Partition, Partition> partitions = new LinkedHashMap<>();
    private boolean inheritsSequence;
    private boolean inheritsRowIds;

    Builder(ManifestFile manifest, PartitionSpec spec) {
      this.manifest = manifest;
      this.unpartitioned = spec.isUnpartitioned();
    }

    IndexedFile add(ContentFile<?> entry) {
      Partition partition = partitions.computeIfAbsent(Partition.of(entry), first -> first);
      IndexedFile file = IndexedFile.of(entry, partition, unpartitioned);
      files.add(file);
      // A number that an entry inherits is never lower than the manifest's own.
      inheritsSequence |=
          Math.max(file.sequence(), file.fileSequence()) >= manifest.sequenceNumber();
      inheritsRowIds |=
          entry.firstRowId() != null
              && manifest.firstRowId() != null
              && entry.firstRowId() >= manifest.firstRowId();
      return file;
    }

    ManifestIndex build() {
      return new ManifestIndex(this);
    }
  }
}
