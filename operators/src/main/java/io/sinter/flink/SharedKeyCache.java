package io.sinter.flink;

import io.sinter.disk.KeyCache;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** One subtask's hold on the key cache that a job's subtasks in this process share. */
final class SharedKeyCache implements AutoCloseable {
  private record Shared(KeyCache cache, int holders) {}

  private static final Map<Object, Shared> BY_JOB = new HashMap<>();

  private final Object job;
  private final KeyCache cache;

  /** The first to ask makes the cache. */
  SharedKeyCache(Object job, Supplier<KeyCache> newCache) {
    this.job = job;
    synchronized (BY_JOB) {
      Shared shared = BY_JOB.get(job);
      this.cache = shared == null ? newCache.get() : shared.cache();
      BY_JOB.put(job, new Shared(cache, shared == null ? 1 : shared.holders() + 1));
    }
  }

  KeyCache cache() {
    return cache;
  }

  /** The last to let go removes the cache. */
  @Override
  public void close() {
    synchronized (BY_JOB) {
      Shared shared = BY_JOB.remove(job);
      if (shared != null && shared.holders() > 1) {
        BY_JOB.put(job, new Shared(cache, shared.holders() - 1));
        return;
      }
    }
    cache.close();
  }
}
