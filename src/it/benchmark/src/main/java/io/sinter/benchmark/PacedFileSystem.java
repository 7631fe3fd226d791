package io.sinter.benchmark;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local disk, on which large Parquet files are written slowly, and all else as fast as ever.
 * That makes a rewrite long. Sinter's own limit would hold back the table's other work too.
 */
public final class PacedFileSystem extends AtomicFileSystem {
  private static final String FREE_BYTES = "fs.paced.free-bytes";
  private static final String BYTES_PER_SECOND = "fs.paced.bytes-per-second";

  /** When all that was written so far, to any file, is paid for. */
  private static final AtomicLong PAID_AT_NANOS = new AtomicLong(System.nanoTime());

  /** Hadoop settings that pace, together, what each file has beyond its first bytes. */
  static Map<String, String> settings(long freeBytes, long bytesPerSecond) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.put("fs.file.impl", PacedFileSystem.class.getName());
    settings.put(FREE_BYTES, Long.toString(freeBytes));
    settings.put(BYTES_PER_SECOND, Long.toString(bytesPerSecond));
    return settings;
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      Progressable progress)
      throws IOException {
    FSDataOutputStream file =
        super.create(path, permission, overwrite, bufferSize, replication, blockSize, progress);
    if (!path.getName().endsWith(".parquet")) {
      return file;
    }
    long freeBytes = getConf().getLong(FREE_BYTES, 0);
    long bytesPerSecond = getConf().getLong(BYTES_PER_SECOND, Long.MAX_VALUE);
    return new FSDataOutputStream(
        new FilterOutputStream(file) {
          @Override
          public void write(byte[] bytes, int start, int length) throws IOException {
            file.write(bytes, start, length);
            long paced = Math.min(length, file.getPos() - freeBytes);
            if (paced > 0) {
              pay((long) (paced * 1e9 / bytesPerSecond));
            }
          }
        },
        null);
  }

  private static void pay(long nanos) throws InterruptedIOException {
    long now = System.nanoTime();
    long due = PAID_AT_NANOS.updateAndGet(paid -> (paid - now > 0 ? paid : now) + nanos);
    try {
      TimeUnit.NANOSECONDS.sleep(due - now);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted in a paced write");
    }
  }
}
