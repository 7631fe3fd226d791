package io.sinter.format.fetch;

import io.sinter.Internal;
import io.sinter.io.IoParallelism;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a list of files ahead of their one reader, so that a slow store's waits overlap with each
 * other and with the work.
 */
@Internal
public final class ReadAhead implements Closeable {
  /** The most bytes held for files whose turn has not come. */
  public static final int MAX_BYTES = 24 << 20;

  private final FileIO io;
  private final List<? extends ContentFile<?>> files;
  private final int maxFiles;
  private final @Nullable ExecutorService pool;
  private final Deque<Supplier<FetchedFile>> pending = new ArrayDeque<>();
  private boolean onlyEnds;
  private int taken;
  private long pendingBytes;

  public ReadAhead(FileIO io, List<? extends ContentFile<?>> files, IoParallelism ioParallelism) {
    this.io = io;
    this.files = files;
    this.maxFiles = 4 * ioParallelism.requests();
    boolean oneRequest =
        files.size() == 1 && FetchedFile.cost(files.get(0)) == files.get(0).fileSizeInBytes();
    this.pool = ioParallelism.requests() == 1 || oneRequest ? null : ioParallelism.newPool();
  }

  /** From now on, fetches only the end of each file ahead, even of a small one. */
  public void fetchOnlyEnds() {
    onlyEnds = true;
  }

  /** The next file of the list. */
  public FetchedFile next() {
    while (taken + pending.size() < files.size()
        && pending.size() < maxFiles
        && pendingBytes < MAX_BYTES) {
      ContentFile<?> file = files.get(taken + pending.size());
      pendingBytes += FetchedFile.cost(file);
      pending.add(start(() -> onlyEnds ? FetchedFile.endOf(io, file) : FetchedFile.of(io, file)));
    }
    ContentFile<?> due = files.get(taken++);
    pendingBytes -= FetchedFile.cost(due);
    try {
      return pending.remove().get();
    } catch (RuntimeException e) {
      throw FetchedFile.unreadable(due.location(), e);
    }
  }

  public interface Request<T> {
    T send() throws IOException;
  }

  /** Starts a request now or, without overlap, when its result is first wanted. */
  public <T> Supplier<T> start(Request<T> request) {
    FutureTask<T> task = new FutureTask<>(request::send);
    if (pool != null) {
      pool.execute(task);
    }
    return () -> {
      // Does nothing if the pool has begun it, and otherwise lets it jump the queue.
      task.run();
      return await(task);
    };
  }

  private static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UncheckedIOException(new InterruptedIOException("interrupted while reading"));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException cause) {
        throw new UncheckedIOException(cause);
      }
      if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    if (pool != null) {
      pool.shutdownNow();
    }
  }
}
