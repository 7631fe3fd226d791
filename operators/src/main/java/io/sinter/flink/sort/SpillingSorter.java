package io.sinter.flink.sort;

import io.sinter.Internal;
import io.sinter.compat.flink.FlinkCompat;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.rewrite.sort.Sorter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.jobgraph.tasks.TaskInvokable;
import org.apache.flink.runtime.memory.MemoryAllocationException;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.operators.sort.ExternalSorter;
import org.apache.flink.runtime.operators.sort.PushSorter;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.MutableObjectIterator;
import org.jspecify.annotations.Nullable;

/**
 * Flink's external sorter, on pages from the heap. Managed memory would have to be set aside for
 * the whole life of a job that may never sort.
 */
@Internal
public final class SpillingSorter implements Sorter {
  private static final int PAGE_BYTES = MemoryManager.DEFAULT_PAGE_SIZE;
  private static final long MIN_BYTES = 1 << 20;
  private static final long MAX_BYTES = 1 << 30;

  private final List<String> directories;
  private final IOManager disk;
  private final PushSorter<byte[]> sorter;
  private final FutureTask<MutableObjectIterator<byte[]>> result;

  private SpillingSorter(List<String> directories, long memoryBytes) {
    this.directories = directories;
    Owner owner = new Owner();
    long bytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, memoryBytes));
    List<MemorySegment> pages = new ArrayList<>();
    while (pages.size() < bytes / PAGE_BYTES) {
      pages.add(MemorySegmentFactory.allocateUnpooledSegment(PAGE_BYTES, owner));
    }
    this.disk = FlinkCompat.newIoManager(directories);
    try {
      this.sorter =
          ExternalSorter.newBuilder(
                  MemoryManager.create(0, PAGE_BYTES),
                  owner,
                  BytePrimitiveArraySerializer.INSTANCE,
                  new KeyComparator(),
                  new ExecutionConfig())
              .memory(pages)
              .enableSpilling(disk)
              .largeRecords(false)
              .build();
    } catch (MemoryAllocationException e) {
      IOUtils.closeQuietly(disk);
      throw failure(e);
    }
    // If spilling fails, the sorter tells only whoever awaits its result, who then closes it.
    // Without that, the writer would wait for a free buffer for ever.
    this.result = new FutureTask<>(sorter::getIterator);
    Thread waiter = new Thread(result, "sinter-sort");
    waiter.setDaemon(true);
    waiter.start();
  }

  /** Sorters that spill into the JVM's temporary directory. */
  public static Sorter.Factory inTemporaryDirectory() {
    return in(List.of(System.getProperty("java.io.tmpdir")));
  }

  /** Sorters that spill into these directories. */
  public static Sorter.Factory in(List<String> directories) {
    return memoryBytes -> new SpillingSorter(directories, memoryBytes);
  }

  @Override
  public void add(byte[] key, byte[] row) {
    ByteBuffer entry = ByteBuffer.allocate(Integer.BYTES + key.length + row.length);
    try {
      sorter.writeRecord(entry.putInt(key.length).put(key).put(row).array());
    } catch (IOException | InterruptedException e) {
      throw failure(e);
    } catch (RuntimeException closed) {
      if (result.isDone()) {
        await();
      }
      throw failure(closed);
    }
  }

  @Override
  public Stream<byte[]> sorted() {
    sorter.finishReading();
    MutableObjectIterator<byte[]> entries = await();
    return Stream.generate(() -> next(entries))
        .takeWhile(Objects::nonNull)
        .map(entry -> Arrays.copyOfRange(entry, KeyComparator.keyEnd(entry), entry.length));
  }

  private MutableObjectIterator<byte[]> await() {
    try {
      return result.get();
    } catch (ExecutionException | InterruptedException e) {
      throw failure(e);
    }
  }

  private byte @Nullable [] next(MutableObjectIterator<byte[]> entries) {
    try {
      return entries.next();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private SinterException failure(Exception cause) {
    if (cause instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return new SinterException(
        SinterException.Code.FAILED,
        "Cannot sort rows with room in %s: %s".formatted(directories, Problem.cause(cause)),
        cause);
  }

  @Override
  public void close() {
    result.cancel(true);
    // When interrupted, the sorter swallows the interrupt and leaves its threads writing.
    boolean interrupted = Thread.interrupted();
    IOUtils.closeAllQuietly(sorter, disk);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** The sorter wants a task to own its memory, and never calls it. */
  private static final class Owner implements TaskInvokable {
    @Override
    public void invoke() {}

    @Override
    public void restore() {}

    @Override
    public void cleanUp(@Nullable Throwable failure) {}

    @Override
    public void cancel() {}

    @Override
    public boolean isUsingNonBlockingInput() {
      return false;
    }

    @Override
    public void maybeInterruptOnCancel(
        Thread thread, @Nullable String name, @Nullable Long timeout) {}
  }
}
