package io.sinter.benchmark;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.parquet.Parquet;
import org.jspecify.annotations.Nullable;

/** Deletes line items by position, one a commit, with the validations of a merge-on-read engine. */
final class Deleter {
  private static final String MARK = "benchmark.deleter";

  /** The first line of an order. */
  private record Victim(long orderKey, long position) {}

  private final Table table;
  private final Random random = new Random(1);
  private final Map<String, Deque<Victim>> victimsByFile = new HashMap<>();
  private final Set<Long> deleted = new TreeSet<>();
  private int conflicts;

  Deleter(Table table) {
    this.table = table;
  }

  static boolean committed(Snapshot snapshot) {
    return snapshot.summary().containsKey(MARK);
  }

  /** Deletes a live row of a random file, and plans again if a rewrite has replaced that file. */
  void deleteOne() throws IOException {
    for (int attempt = 0; attempt < 100; attempt++) {
      table.refresh();
      long snapshotId = table.currentSnapshot().snapshotId();
      List<FileScanTask> tasks = new ArrayList<>();
      try (CloseableIterable<FileScanTask> planned =
          table.newScan().useSnapshot(snapshotId).planFiles()) {
        planned.forEach(tasks::add);
      }
      FileScanTask task = tasks.get(random.nextInt(tasks.size()));
      Victim victim = nextVictim(task.file());
      if (victim != null && commit(task, victim, snapshotId)) {
        deleted.add(victim.orderKey());
        return;
      }
    }
    throw new RunFailure("Cannot delete a row in 100 attempts, after %s", this);
  }

  int deleted() {
    return deleted.size();
  }

  /** A Spark filter for the rows that were not deleted. */
  String survivors() {
    return deleted.stream()
        .map(String::valueOf)
        .collect(Collectors.joining(",", "l_linenumber <> 1 or l_orderkey not in (", ")"));
  }

  @Override
  public String toString() {
    return deleted.size() + " concurrent deletes, " + conflicts + " conflicts retried";
  }

  private boolean commit(FileScanTask task, Victim victim, long snapshotId) throws IOException {
    RowDelta delta =
        table
            .newRowDelta()
            .set(MARK, "true")
            .validateFromSnapshot(snapshotId)
            .validateDataFilesExist(List.of(task.file().location()))
            .validateDeletedFiles()
            .validateNoConflictingDeleteFiles();
    DeleteWriteResult result =
        TableUtil.formatVersion(table) >= 3 ? vector(task, victim) : positionFile(task, victim);
    result.deleteFiles().forEach(delta::addDeletes);
    result.rewrittenDeleteFiles().forEach(delta::removeDeletes);
    try {
      delta.commit();
      return true;
    } catch (ValidationException | CommitFailedException e) {
      result.deleteFiles().forEach(file -> table.io().deleteFile(file.location()));
      conflicts++;
      return false;
    }
  }

  private DeleteWriteResult vector(FileScanTask task, Victim victim) throws IOException {
    BaseDeleteLoader loader = new BaseDeleteLoader(table.io()::newInputFile);
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            Tables.files(table, FileFormat.PUFFIN),
            path ->
                task.deletes().isEmpty() ? null : loader.loadPositionDeletes(task.deletes(), path));
    try (writer) {
      writer.delete(task.file().location(), victim.position(), task.spec(), task.partition());
    }
    return writer.result();
  }

  private DeleteWriteResult positionFile(FileScanTask task, Victim victim) throws IOException {
    PositionDeleteWriter<Record> writer =
        Tables.writers(table)
            .newPosDeleteWriter(
                Tables.files(table, FileFormat.PARQUET).newOutputFile(task.partition()),
                FileFormat.PARQUET,
                task.partition());
    try (writer) {
      writer.write(PositionDelete.<Record>create().set(task.file().location(), victim.position()));
    }
    return writer.result();
  }

  private @Nullable Victim nextVictim(DataFile file) throws IOException {
    Deque<Victim> victims = victimsByFile.get(file.location());
    if (victims == null) {
      victims = readVictims(file);
      victimsByFile.put(file.location(), victims);
    }
    victims.removeIf(victim -> deleted.contains(victim.orderKey()));
    return victims.peek();
  }

  private Deque<Victim> readVictims(DataFile file) throws IOException {
    Schema keys = table.schema().select("l_orderkey", "l_linenumber");
    List<Victim> victims = new ArrayList<>();
    try (CloseableIterable<Record> rows =
        Parquet.read(table.io().newInputFile(file))
            .project(keys)
            .reuseContainers()
            .createReaderFunc(type -> GenericParquetReaders.buildReader(keys, type))
            .build()) {
      long position = 0;
      for (Record row : rows) {
        if (Lineitems.spared(row.get(0, Long.class), row.get(1, Integer.class))) {
          victims.add(new Victim(row.get(0, Long.class), position));
        }
        position++;
      }
    }
    Collections.shuffle(victims, random);
    return new ArrayDeque<>(victims);
  }
}
