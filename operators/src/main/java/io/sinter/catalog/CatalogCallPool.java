package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.io.IoParallelism;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;

/**
 * Runs catalog calls, a few at a time. A slow call stops counting against the limit, so that tables
 * which hang cannot crowd out the rest. One thread starts the calls.
 */
@Internal
public final class CatalogCallPool implements AutoCloseable {
  private static final int MAX_CALLS = 8;
  private static final Duration SLOW = Duration.ofSeconds(3);

  private record Call(CompletableFuture<?> result, long startNanos) {}

  private final ExecutorService threads;
  private final List<Call> calls = new ArrayList<>();

  public CatalogCallPool(String name) {
    this.threads = IoParallelism.threadPerJob(name);
  }

  public boolean hasRoom() {
    long now = System.nanoTime();
    calls.removeIf(call -> call.result().isDone() || now - call.startNanos() > SLOW.toNanos());
    return calls.size() < MAX_CALLS;
  }

  public <T> CompletableFuture<T> start(Supplier<T> call) {
    CompletableFuture<T> result = CompletableFuture.supplyAsync(call, threads);
    calls.add(new Call(result, System.nanoTime()));
    return result;
  }

  @Override
  public void close() {
    IoParallelism.stop(threads);
  }
}
