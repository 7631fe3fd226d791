package io.sinter.rewrite.sort;

import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.row.EncodedRows;
import io.sinter.task.FileGroup;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a sort puts in each partition. Unless it changes their spec there is one.
 */
final class NewPartitions {
  /** Each gets a file, whose entry goes to the committer. */
  private static final int MAX_PARTITIONS = 10_000;

  /** The rows of one partition. */
  static final class Rows {
    /** Stands for the partition's files in what places and describes them. */
    final DataFile sibling;

    long count;

    private Rows(DataFile sibling) {
      this.sibling = sibling;
    }
  }

  private final TableView table;
  private final FileGroup group;
  private final SortKeys keys;
  private final Map<byte[], Rows> partitions = new TreeMap<>(Arrays::compareUnsigned);
  private byte[] lastKey = {};
  private @Nullable Rows last;

  NewPartitions(TableView table, FileGroup group, SortKeys keys) {
    this.table = table;
    this.group = group;
    this.keys = keys;
  }

  /** Those whose values the group's rows must be gathered by. */
  static List<PartitionField> fields(TableView table, FileGroup group) {
    return group.changesSpec()
        ? table.spec(group.outputSpecId()).fields().stream()
            .filter(field -> !field.transform().isVoid())
            .toList()
        : List.of();
  }

  /** Counts a row whose key begins with so many bytes of partition. */
  void add(DataFile source, EncodedRows row, byte[] key, int length) {
    if (!keys.hasPartition(row)) {
      throw FetchedFile.unreadable(
          source.location(),
          new UnsupportedFileException(
              "a column of the new partition spec holds a string that is not UTF-8",
              UnsupportedFileException.REWRITE_ELSEWHERE));
    }
    if (last == null || !Arrays.equals(lastKey, 0, lastKey.length, key, 0, length)) {
      lastKey = Arrays.copyOf(key, length);
      last = partitions.computeIfAbsent(lastKey, first -> new Rows(sibling(source, row)));
    }
    last.count++;
  }

  private DataFile sibling(DataFile source, EncodedRows row) {
    PartitionSpec spec = table.spec(group.outputSpecId());
    if (!group.changesSpec()) {
      return source;
    } else if (partitions.size() == MAX_PARTITIONS) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          ("Cannot move %s into its current spec: one task's rows fall into over %d partitions."
                  + " Lower max-file-group-size-bytes, or choose a coarser spec")
              .formatted(table, MAX_PARTITIONS));
    }
    StructLike tuple = new PartitionData(spec.partitionType());
    Iterator<@Nullable Object> values = keys.partitionOf(row).iterator();
    for (int i = 0; i < tuple.size(); i++) {
      tuple.set(i, spec.fields().get(i).transform().isVoid() ? null : values.next());
    }
    return DataFiles.builder(spec)
        .withPath(source.location())
        .withFormat(source.format())
        .withPartition(tuple)
        .withFileSizeInBytes(0)
        .withRecordCount(0)
        .build();
  }

  /** In the order of their keys. */
  Collection<Rows> all() {
    return partitions.values();
  }
}
