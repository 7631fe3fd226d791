package io.sinter.plan;

import io.sinter.io.ByteMeter;
import io.sinter.options.JobSettings;
import io.sinter.plan.layout.SortedRuns;
import io.sinter.snapshot.LiveFiles;
import io.sinter.task.PartitionPath;
import io.sinter.testing.TestTable;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;

/** A table as the planner sees it: file sizes and counts, one commit a second, and no storage. */
final class PlannerInputBuilder {
  static final long MB = 1 << 20;
  static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(TestTable.SCHEMA).identity("region").withSpecId(1).build();

  private final List<DataFile> data = new ArrayList<>();
  private final List<DeleteFile> deletes = new ArrayList<>();
  private final TreeMap<Long, Instant> times = new TreeMap<>();
  final Map<String, String> options = new HashMap<>();
  final Map<String, Double> reads = new HashMap<>();
  final Map<PartitionPath, Instant> waitingSince = new HashMap<>();
  long budget = ByteMeter.UNLIMITED;
  Instant convertFrom = Instant.EPOCH;
  Instant now = START;

  /** Files of so many bytes, at 100 bytes a row. */
  PlannerInputBuilder data(String region, long... sizes) {
    for (long size : sizes) {
      DataFile file =
          DataFiles.builder(BY_REGION)
              .withPath("/" + region + "/" + data.size() + "-" + size + ".parquet")
              .withPartitionPath("region=" + region)
              .withFileSizeInBytes(size)
              .withRecordCount(size / 100)
              .build();
      data.add(committed(DataFile.class, file));
    }
    return this;
  }

  /** With a null region they are global. */
  PlannerInputBuilder equalities(String region, int files, long keysEach) {
    for (int i = 0; i < files; i++) {
      add(delete(region, keysEach).ofEqualityDeletes(1));
    }
    return this;
  }

  PlannerInputBuilder sharedPositions(String region, int files) {
    for (int i = 0; i < files; i++) {
      add(delete(region, 10).ofPositionDeletes());
    }
    return this;
  }

  /** Deletes a share of the newest data file. */
  PlannerInputBuilder ownPositions(double share) {
    DataFile target = data.get(data.size() - 1);
    String region = target.partition().get(0, String.class);
    add(
        delete(region, Math.round(share * target.recordCount()))
            .ofPositionDeletes()
            .withReferencedDataFile(target.location()));
    return this;
  }

  private FileMetadata.Builder delete(String region, long rows) {
    FileMetadata.Builder builder =
        region == null
            ? FileMetadata.deleteFileBuilder(PartitionSpec.unpartitioned())
            : FileMetadata.deleteFileBuilder(BY_REGION).withPartitionPath("region=" + region);
    return builder
        .withPath("/deletes/" + deletes.size() + ".parquet")
        .withFileSizeInBytes(1000 + rows)
        .withRecordCount(rows);
  }

  private void add(FileMetadata.Builder delete) {
    deletes.add(committed(DeleteFile.class, delete.build()));
  }

  /** Only a manifest can give a file its sequence number, so a wrapper does here. */
  private <F> F committed(Class<F> type, F file) {
    long sequence = times.size() + 1;
    now = now.plusSeconds(1);
    times.put(sequence, now);
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) ->
                method.getName().endsWith("SequenceNumber")
                    ? sequence
                    : method.invoke(file, args)));
  }

  Plan plan() {
    return Planner.plan(
        new PlannerInput(
            new LiveFiles(Map.of(0, PartitionSpec.unpartitioned(), 1, BY_REGION), data, deletes),
            Map.of(),
            SortedRuns.NONE,
            2,
            new JobSettings(options, Map.of()).resolve(Map.of()),
            PlanScope.UPKEEP,
            SetAsideExclusions.NONE,
            new CommitTimeline(times, Set.of()),
            file -> reads.getOrDefault(file.partition().get(0, String.class), 1.0),
            budget,
            convertFrom,
            waitingSince,
            now));
  }

  /** Each task as its kind, partition, file count and megabytes. */
  List<String> tasks() {
    return plan().groups().stream()
        .map(
            g ->
                "%s %s %d %d"
                    .formatted(
                        g.kind().label(),
                        g.partition().replace("region=", ""),
                        g.files().size(),
                        g.inputBytes() / MB))
        .toList();
  }
}
