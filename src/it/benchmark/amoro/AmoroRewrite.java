package io.sinter.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.amoro.ServerTableIdentifier;
import org.apache.amoro.TableFormat;
import org.apache.amoro.config.OptimizingConfig;
import org.apache.amoro.formats.iceberg.IcebergTable;
import org.apache.amoro.optimizing.IcebergRewriteExecutor;
import org.apache.amoro.optimizing.RewriteFilesInput;
import org.apache.amoro.optimizing.RewriteFilesOutput;
import org.apache.amoro.optimizing.RewriteStageTask;
import org.apache.amoro.optimizing.plan.IcebergOptimizingPlanner;
import org.apache.amoro.table.BasicTableSnapshot;
import org.apache.amoro.table.TableIdentifier;
import org.apache.amoro.table.TableMetaStore;
import org.apache.amoro.table.TableProperties;
import org.apache.amoro.table.UnkeyedTable;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;

/**
 * One full optimizing by Amoro's planner and executor, without its server. Arguments: table, then
 * threads. It is outside the Maven module because it needs Amoro's class path.
 */
final class AmoroRewrite {
  /** Amoro would otherwise leave some partitions to a later plan. */
  private static final long INPUT_BYTES_PER_THREAD = 1L << 50;

  private AmoroRewrite() {}

  public static void main(String[] args) throws Exception {
    int threads = Integer.parseInt(args[1]);
    Table table = new HadoopTables(TableMetaStore.EMPTY.getConfiguration()).load(args[0]);
    TableIdentifier name = TableIdentifier.of("benchmark", "db", "table");
    UnkeyedTable wrapped =
        IcebergTable.newIcebergTable(name, table, TableMetaStore.EMPTY, Map.of()).originalTable();

    long start = System.nanoTime();
    Snapshot head = table.currentSnapshot();
    List<RewriteStageTask> tasks =
        new IcebergOptimizingPlanner(
                ServerTableIdentifier.of(1L, "benchmark", "db", "table", TableFormat.ICEBERG),
                fullOptimizing(),
                wrapped,
                new BasicTableSnapshot(head.snapshotId()),
                Expressions.alwaysTrue(),
                1,
                threads,
                INPUT_BYTES_PER_THREAD,
                0,
                0,
                0)
            .planTasks();
    RewriteFiles commit =
        table
            .newRewrite()
            .validateFromSnapshot(head.snapshotId())
            .dataSequenceNumber(head.sequenceNumber());
    for (RewriteFilesOutput output : execute(tasks, threads)) {
      Stream.of(output.getDataFiles()).forEach(commit::addFile);
    }
    for (RewriteStageTask task : tasks) {
      Stream.of(task.getInput().rewrittenDataFiles()).forEach(commit::deleteFile);
      Stream.of(task.getInput().rewrittenDeleteFiles())
          .forEach(file -> commit.deleteFile((DeleteFile) file));
    }
    commit.commit();
    System.out.println("{\"seconds\": " + (System.nanoTime() - start) / 1e9 + "}");
    System.exit(0);
  }

  private static List<RewriteFilesOutput> execute(List<RewriteStageTask> tasks, int threads)
      throws Exception {
    List<Callable<RewriteFilesOutput>> jobs = new ArrayList<>();
    for (RewriteStageTask task : tasks) {
      RewriteFilesInput input = task.getInput();
      jobs.add(
          () ->
              new IcebergRewriteExecutor(input, input.getTable(), task.getProperties()).execute());
    }
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      List<RewriteFilesOutput> outputs = new ArrayList<>();
      for (Future<RewriteFilesOutput> job : pool.invokeAll(jobs)) {
        outputs.add(job.get());
      }
      return outputs;
    } finally {
      pool.shutdownNow();
    }
  }

  /** Amoro's defaults, except that a full optimizing is due. */
  private static OptimizingConfig fullOptimizing() {
    return new OptimizingConfig()
        .setEnabled(true)
        .setFullTriggerInterval(0)
        .setFullRewriteAllFiles(TableProperties.SELF_OPTIMIZING_FULL_REWRITE_ALL_FILES_DEFAULT)
        .setTargetSize(TableProperties.SELF_OPTIMIZING_TARGET_SIZE_DEFAULT)
        .setMaxTaskSize(TableProperties.SELF_OPTIMIZING_MAX_TASK_SIZE_DEFAULT)
        .setMaxFileCount(TableProperties.SELF_OPTIMIZING_MAX_FILE_CNT_DEFAULT)
        .setOpenFileCost(TableProperties.SPLIT_OPEN_FILE_COST_DEFAULT)
        .setFragmentRatio(TableProperties.SELF_OPTIMIZING_FRAGMENT_RATIO_DEFAULT)
        .setMinTargetSizeRatio(TableProperties.SELF_OPTIMIZING_MIN_TARGET_SIZE_RATIO_DEFAULT)
        .setMinorLeastFileCount(TableProperties.SELF_OPTIMIZING_MINOR_TRIGGER_FILE_CNT_DEFAULT)
        .setMinorLeastInterval(TableProperties.SELF_OPTIMIZING_MINOR_TRIGGER_INTERVAL_DEFAULT)
        .setMajorDuplicateRatio(
            TableProperties.SELF_OPTIMIZING_MAJOR_TRIGGER_DUPLICATE_RATIO_DEFAULT)
        .setEvaluationFallbackInterval(
            TableProperties.SELF_OPTIMIZING_EVALUATION_FALLBACK_INTERVAL_DEFAULT);
  }
}
