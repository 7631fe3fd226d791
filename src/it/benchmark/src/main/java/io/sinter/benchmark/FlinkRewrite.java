package io.sinter.benchmark;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.maintenance.api.RewriteDataFiles;
import org.apache.iceberg.flink.maintenance.api.TableMaintenance;
import org.apache.iceberg.flink.maintenance.api.TriggerLockFactory;

/**
 * One run of Iceberg's own Flink rewrite. The job holds its lock from the trigger to the last
 * commit, so the lock times it. Arguments: table, slots, then Hadoop settings as KEY=VALUE.
 */
final class FlinkRewrite {
  private static final CompletableFuture<Long> LOCKED = new CompletableFuture<>();
  private static final CompletableFuture<Long> UNLOCKED = new CompletableFuture<>();

  private FlinkRewrite() {}

  public static void main(String[] args) throws Exception {
    int slots = Integer.parseInt(args[1]);
    Configuration hadoop = new Configuration();
    Stream.of(args)
        .skip(2)
        .map(arg -> arg.split("=", 2))
        .forEach(pair -> hadoop.set(pair[0], pair[1]));
    StreamExecutionEnvironment env = LocalFlink.environment(slots);
    TableMaintenance.forTable(env, TableLoader.fromHadoopTable(args[0], hadoop), new Locks())
        .rateLimit(Duration.ofSeconds(1))
        .maxReadBack(1)
        .parallelism(slots)
        .add(RewriteDataFiles.builder().rewriteAll(true).scheduleOnCommitCount(1))
        .append();
    JobClient job = env.executeAsync();
    job.getJobExecutionResult()
        .whenComplete(
            (result, error) ->
                UNLOCKED.completeExceptionally(
                    new IllegalStateException("The job ended early", error)));
    System.out.println("{\"seconds\": " + (UNLOCKED.get() - LOCKED.get()) / 1e9 + "}");
    System.exit(0);
  }

  private static final class Locks implements TriggerLockFactory {
    private static final long serialVersionUID = 1L;

    @Override
    public void open() {}

    @Override
    public Lock createLock() {
      return new OneUseLock(LOCKED, UNLOCKED);
    }

    @Override
    public Lock createRecoveryLock() {
      return new OneUseLock(new CompletableFuture<>(), new CompletableFuture<>());
    }

    @Override
    public void close() {}
  }

  private record OneUseLock(CompletableFuture<Long> locked, CompletableFuture<Long> unlocked)
      implements TriggerLockFactory.Lock {
    @Override
    public boolean tryLock() {
      return locked.complete(System.nanoTime());
    }

    @Override
    public boolean isHeld() {
      return locked.isDone() && !unlocked.isDone();
    }

    @Override
    public void unlock() {
      if (isHeld()) {
        unlocked.complete(System.nanoTime());
      }
    }
  }
}
