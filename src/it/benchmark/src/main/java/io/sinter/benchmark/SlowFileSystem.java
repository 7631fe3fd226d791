package io.sinter.benchmark;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local disk with an object store's delay before each request, and a count of the requests.
 *
 * <p>As in Iceberg's S3 streams, opening is free, and a read is a request if it is the first, goes
 * back, or skips more than 1 MiB. Writing a file is one request. Bandwidth is not limited.
 */
public final class SlowFileSystem extends AtomicFileSystem {
  private static final String COUNTS_FILE = "fs.slow.counts-file";
  private static final long DELAY_MILLIS = 30;
  private static final long FREE_SKIP_BYTES = 1 << 20;
  private static final Map<String, LongAdder> COUNTS = new ConcurrentHashMap<>();
  private static final AtomicBoolean REPORTING = new AtomicBoolean();

  /** Hadoop settings that select this file system and name the file for its counts. */
  static Map<String, String> settings(String countsFile) {
    Map<String, String> settings = new HashMap<>(SETTINGS);
    settings.put("fs.file.impl", SlowFileSystem.class.getName());
    settings.put(COUNTS_FILE, countsFile);
    return settings;
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    if (!REPORTING.getAndSet(true)) {
      File counts = new File(conf.get(COUNTS_FILE));
      Runtime.getRuntime().addShutdownHook(new Thread(() -> report(counts)));
    }
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return new FSDataInputStream(new SlowStream(super.open(path, bufferSize)));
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
    request("put");
    return super.create(path, permission, overwrite, bufferSize, replication, blockSize, progress);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    request("head");
    return getRaw().getFileStatus(path);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    request("list");
    return getRaw().listStatus(path);
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    request("rename");
    return super.rename(source, target);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    request("delete");
    return getRaw().delete(path, recursive);
  }

  private static void request(String kind) throws InterruptedIOException {
    COUNTS.computeIfAbsent(kind, k -> new LongAdder()).increment();
    try {
      Thread.sleep(DELAY_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted in a " + kind + " request");
    }
  }

  private static void report(File counts) {
    try {
      Files.writeString(counts.toPath(), new TreeMap<>(COUNTS).toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Positioned reads are inherited, and go through seek and read. */
  private static final class SlowStream extends FSInputStream {
    private final FSDataInputStream in;
    private long responseAt = Long.MAX_VALUE;

    SlowStream(FSDataInputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      long skipped = in.getPos() - responseAt;
      if (skipped < 0 || skipped > FREE_SKIP_BYTES) {
        request("get");
      }
      int read = in.read(buffer, offset, length);
      responseAt = in.getPos();
      return read;
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
