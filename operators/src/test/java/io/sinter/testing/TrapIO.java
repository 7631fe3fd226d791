package io.sinter.testing;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The real file system, for a catalog's {@code io-impl}. It counts reads, and can hold a thread.
 */
public final class TrapIO extends HadoopFileIO {
  public static final AtomicInteger READS = new AtomicInteger();
  private static final AtomicReference<Trap> TRAP = new AtomicReference<>();

  /** Holds the first thread that touches a matching file, until released or interrupted. */
  public record Trap(Predicate<String> path, CountDownLatch sprung, CountDownLatch released)
      implements AutoCloseable {
    public void awaitSprung() throws InterruptedException {
      if (!sprung.await(2, TimeUnit.MINUTES)) {
        throw new AssertionError("Nothing touched the file");
      }
    }

    @Override
    public void close() {
      TRAP.compareAndSet(this, null);
      released.countDown();
    }
  }

  /** The predicate sees "read " or "write ", and then the path. */
  public static Trap trap(Predicate<String> path) {
    Trap trap = new Trap(path, new CountDownLatch(1), new CountDownLatch(1));
    TRAP.set(trap);
    return trap;
  }

  @Override
  public InputFile newInputFile(String path) {
    READS.incrementAndGet();
    touch("read " + path);
    return super.newInputFile(path);
  }

  @Override
  public InputFile newInputFile(String path, long length) {
    READS.incrementAndGet();
    touch("read " + path);
    return super.newInputFile(path, length);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    touch("write " + path);
    return super.newOutputFile(path);
  }

  private static void touch(String path) {
    Trap trap = TRAP.get();
    if (trap != null && trap.path().test(path) && TRAP.compareAndSet(trap, null)) {
      trap.sprung().countDown();
      try {
        trap.released().await(3, TimeUnit.MINUTES);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted at " + path, e);
      }
    }
  }
}
