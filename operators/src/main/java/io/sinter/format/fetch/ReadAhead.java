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

  /** Two, since the one file that cannot be skipped may be the first. */
  private static final int TRIAL_FILES = 2;

  private record Fetch(long bytes, Supplier<FetchedFile> result) {}

  private final FileIO io;
  private final List<? extends ContentFile<?>> files;
  private final int maxFiles;
  private final @Nullable ExecutorService pool;
  private final Deque<Fetch> pending = new ArrayDeque<>();
  private boolean onlyEnds;
  private boolean prunes;
  private int trialsStarted;
  private int judgedFiles;
  private int skippedFiles;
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

  /**
   * Says that the reader may skip files by their footers, and will call {@link #pruned} for each.
   * Fetching footers first would cost a request a file where none can be skipped. So the first few
   * files are fetched as usual, and the others by their footers only while most turn out skipped.
   */
  public void expectPruning() {
    prunes = true;
  }

  /** Says whether the file that was taken last is skipped whole. */
  public void pruned(boolean skipped) {
    if (FetchedFile.isWorthPruning(files.get(taken - 1))) {
      judgedFiles++;
      skippedFiles += skipped ? 1 : 0;
    }
  }

  /** The next file of the list. */
  public FetchedFile next() {
    while (taken + pending.size() < files.size()
        && pending.size() < maxFiles
        && pendingBytes < MAX_BYTES) {
      ContentFile<?> file = files.get(taken + pending.size());
      boolean prunable = prunes && FetchedFile.isWorthPruning(file);
      boolean onTrial = prunable && judgedFiles < TRIAL_FILES;
      if (onTrial && trialsStarted >= TRIAL_FILES && !pending.isEmpty()) {
        break;
      }
      trialsStarted += onTrial ? 1 : 0;
      Fetch fetch = fetch(file, prunable && !onTrial && 2 * skippedFiles >= judgedFiles);
      pendingBytes += fetch.bytes();
      pending.add(fetch);
    }
    ContentFile<?> due = files.get(taken++);
    Fetch fetch = pending.remove();
    pendingBytes -= fetch.bytes();
    try {
      return fetch.result().get();
    } catch (RuntimeException e) {
      throw FetchedFile.unreadable(due.location(), e);
    }
  }

  private Fetch fetch(ContentFile<?> file, boolean onlyFooter) {
    return onlyFooter
        ? new Fetch(FetchedFile.FOOTER_BYTES, start(() -> FetchedFile.footerOf(io, file)))
        : new Fetch(
            FetchedFile.cost(file),
            start(() -> onlyEnds ? FetchedFile.endOf(io, file) : FetchedFile.of(io, file)));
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
