package io.sinter.delta;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import io.sinter.delta.log.VectorDescriptor;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.LiveFile;
import io.sinter.delta.schema.FileStatistics;
import io.sinter.delta.schema.PartitionValues;
import io.sinter.error.Problem;
import io.sinter.io.IoParallelism;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Describes a Delta table's live files as Iceberg would. */
@Internal
public final class FileEntries {
  /**
   * The sort order id of a file that another engine has clustered. Only that may cluster it anew.
   */
  public static final int CLUSTERED_ELSEWHERE = Integer.MAX_VALUE;

  private static final SortOrder ELSEWHERE =
      SortOrder.builderFor(
              new Schema(Types.NestedField.optional(1, "any", Types.IntegerType.get())))
          .withOrderId(CLUSTERED_ELSEWHERE)
          .asc("any")
          .build();

  /**
   * A data file, and its deletion vector if it has one.
   *
   * @param sequence its data sequence number, from which its rows inherit their commit version
   */
  public record Entry(
      LiveFile live, DataFile data, long sequence, @Nullable VectorDescriptor vector) {}

  private final DeltaVersion table;
  private final PartitionValues partitions;
  private final FileStatistics statistics;
  private final boolean preservesRowIds;

  public FileEntries(DeltaVersion table) {
    this.table = table;
    this.partitions = new PartitionValues(table.columns());
    this.statistics = new FileStatistics(table.columns());
    this.preservesRowIds = table.definition().preservesRowIds();
  }

  public List<PartitionSpec> specs() {
    return partitions.specs();
  }

  /** In order. It reads the footer of each file whose rows the log does not count. */
  public List<Entry> of(List<LiveFile> files) {
    List<Supplier<Entry>> entries = new ArrayList<>();
    boolean reads = false;
    for (LiveFile file : files) {
      JsonNode add = file.add().fields();
      JsonNode stats = FileStatistics.of(add);
      reads |= !stats.hasNonNull("numRecords");
      entries.add(() -> entry(file, add, stats));
    }
    return (reads ? IoParallelism.DEFAULT : IoParallelism.NONE).all(entries);
  }

  private Entry entry(LiveFile file, JsonNode add, JsonNode stats) {
    String location = table.log().resolve(add.path("path").asText());
    long rows =
        stats.hasNonNull("numRecords") ? stats.get("numRecords").asLong() : countRows(location);
    DataFile data =
        DataFiles.builder(partitions.specOf(add))
            .withFormat(FileFormat.PARQUET)
            .withPath(location)
            .withPartition(partitions.of(add))
            .withFileSizeInBytes(add.path("size").asLong())
            .withMetrics(statistics.toMetrics(stats, rows))
            .withFirstRowId(add.path("baseRowId").asLong())
            .withSortOrder(add.hasNonNull("clusteringProvider") ? ELSEWHERE : null)
            .build();
    long sequence = preservesRowIds ? add.path("defaultRowCommitVersion").asLong() : file.addedAt();
    return new Entry(file, data, sequence, VectorDescriptor.of(add).orElse(null));
  }

  /**
   * A file that is lost or no Parquet counts as one row, so that whatever needs it reads it, and
   * says what is wrong with it alone.
   */
  private long countRows(String location) {
    InputFile file = table.log().store().io().newInputFile(location);
    try {
      return ParquetUtil.fileMetrics(file, MetricsConfig.getDefault()).recordCount();
    } catch (RuntimeException e) {
      if (file.exists() && !Problem.cause(e).contains("is not a Parquet file")) {
        throw e;
      }
      return 1;
    }
  }

  /** The log does not say how long a file of vectors is, so its entry ends with this one. */
  DeleteFile vector(Entry entry, VectorDescriptor vector, String location) {
    return FileMetadata.deleteFileBuilder(specs().get(entry.data().specId()))
        .ofPositionDeletes()
        .withFormat(FileFormat.PUFFIN)
        .withPath(location)
        .withPartition(entry.data().partition())
        .withReferencedDataFile(entry.data().location())
        .withContentOffset(vector.offset())
        .withContentSizeInBytes(vector.blobBytes())
        .withFileSizeInBytes(vector.offset() + vector.blobBytes())
        .withRecordCount(vector.cardinality())
        .build();
  }
}
