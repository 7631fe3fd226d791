package io.sinter.io;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.iceberg.io.FileIO;

/**
 * How many storage requests one piece of work keeps in flight. Each use gets threads of its own, so
 * that a table whose store hangs cannot hold up another's requests.
 */
@Internal
public record IoParallelism(int requests) {
  /** One request at a time, in order. */
  public static final IoParallelism NONE = new IoParallelism(1);

  public static final IoParallelism DEFAULT = new IoParallelism(32);

  /** For reading and writing the files of a table. */
  public static IoParallelism of(FileIO io) {
    return io instanceof MeteredIO metered ? metered.ioParallelism() : DEFAULT;
  }

  /** A pool that the caller shuts down. */
  public ExecutorService newPool() {
    return new ThreadPoolExecutor(
        requests, requests, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), daemons("io"));
  }

  /** A pool with a thread for each job, so that one which hangs delays no other. */
  public static ExecutorService threadPerJob(String name) {
    return Executors.newCachedThreadPool(daemons(name));
  }

  /** Interrupts a pool's work, and gives it a moment to clean up after itself. */
  public static void stop(ExecutorService pool) {
    pool.shutdownNow();
    // Flink interrupts a task that it cancels, and the wait must happen all the same.
    boolean interrupted = Thread.interrupted();
    try {
      pool.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static BasicThreadFactory daemons(String name) {
    return new BasicThreadFactory.Builder()
        .namingPattern("sinter-" + name + "-%d")
        .daemon(true)
        .build();
  }

  /** The results, in order. The first failure is thrown as it was. */
  public <T> List<T> all(List<Supplier<T>> jobs) {
    if (requests == 1 || jobs.size() <= 1) {
      return jobs.stream().map(Supplier::get).toList();
    }
    ExecutorService pool = newPool();
    try {
      List<CompletableFuture<T>> running = new ArrayList<>();
      jobs.forEach(job -> running.add(CompletableFuture.supplyAsync(job, pool)));
      return running.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      // Or a job could create a file after its failed caller has cleaned up.
      stop(pool);
    }
  }
}
