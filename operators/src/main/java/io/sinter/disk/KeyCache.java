package io.sinter.disk;

import io.sinter.Internal;
import io.sinter.snapshot.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps indexes of data files' keys on the local disk, within a size. Thread-safe.
 *
 * <p>An index is one immutable file for all the data files that a task scanned, so a lookup costs a
 * block for each index and not for each data file. The resolver and the gate each lay out their
 * own, and know themselves which data files it holds. This class only decides which are kept, so a
 * mistake here can cause a scan and nothing worse.
 */
@Internal
public final class KeyCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KeyCache.class);

  /** Keeps nothing. */
  public static final KeyCache NONE =
      new KeyCache(Path.of(System.getProperty("java.io.tmpdir")), 0, InstantSource.system());

  /** The least size of an index's blocks, but for the last. A lookup of one key reads one. */
  public static final int BLOCK_BYTES = 1024;

  /**
   * An index that was used this recently is not evicted for another. Filling costs several scans,
   * so tables that do not all fit must not take turns.
   */
  private static final Duration IN_USE = Duration.ofHours(1);

  /** A block's offset and first hash take 12 bytes of heap, so these take under 6% of the heap. */
  private static final long MAX_BYTES = 5 * Math.min(Runtime.getRuntime().maxMemory(), 1L << 40);

  /** What a data file counts for beside its keys: at that rate, for about 750 bytes of heap. */
  private static final long BYTES_PER_DATA_FILE = 64 << 10;

  // Indexes merge by tier: when this many are each at most twice the size of all smaller ones.
  // One with many rows is left alone, since a scan of it would hold up the deletes.
  private static final int TIER_INDEXES = 6;
  private static final long TIER_MAX_ROWS = 2_000_000;

  /** Tells a data file from any other that has had its location. */
  public record FileId(
      String location,
      long length,
      long rows,
      @Nullable Long fileSequenceNumber,
      Partition partition) {
    public static FileId of(DataFile file) {
      return new FileId(
          file.location(),
          file.fileSizeInBytes(),
          file.recordCount(),
          file.fileSequenceNumber(),
          Partition.of(file));
    }
  }

  /** An index: its file, and what its maker keeps in memory. */
  public record Cached<T>(T index, BlockFile file) {}

  /** Writes the blocks of an index. */
  public interface Maker {
    Object write(BlockFile.Writer file) throws IOException;
  }

  private static final class Held {
    final Cached<?> cached;
    final Object basis;
    final long bytes;
    final long rows;

    /** The data files for which it is still wanted. */
    final Set<FileId> files;

    long wantedRows;
    Instant used = Instant.MIN;

    Held(Cached<?> cached, Object basis, List<DataFile> covered) {
      this.cached = cached;
      this.basis = basis;
      this.bytes = cached.file().length() + covered.size() * BYTES_PER_DATA_FILE;
      this.rows = covered.stream().mapToLong(DataFile::recordCount).sum();
      this.files = new LinkedHashSet<>(covered.stream().map(FileId::of).toList());
      this.wantedRows = rows;
    }
  }

  private final Path temporaryDirectory;
  private final InstantSource clock;
  private final Map<FileId, Map<Object, Held>> byFile = new HashMap<>();

  /** The least recently used first. */
  private final Set<Held> indexes = new LinkedHashSet<>();

  private long maxBytes;

  /** Of the indexes, and of those that are being written. */
  private long usedBytes;

  private @Nullable CacheDirectory directory;

  /** At a size of 0 it keeps nothing, and only tells tasks where to spill. */
  public KeyCache(Path temporaryDirectory, long maxBytes, InstantSource clock) {
    this.temporaryDirectory = temporaryDirectory;
    this.maxBytes = Math.min(maxBytes, MAX_BYTES);
    this.clock = clock;
  }

  Path temporaryDirectory() {
    return temporaryDirectory;
  }

  public synchronized boolean isEnabled() {
    return maxBytes > 0;
  }

  /**
   * The indexes that hold any of the files.
   *
   * @param basis all that decides their content, beside the files
   * @param willFill whether the caller adds an index of the other files. If so, several small ones
   *     are given up, and its scan merges them
   */
  public synchronized <T> List<Cached<T>> find(
      Class<T> kind, Object basis, List<DataFile> files, boolean willFill) {
    Map<Held, List<FileId>> found = new LinkedHashMap<>();
    for (DataFile file : files) {
      FileId id = FileId.of(file);
      Held held = byFile.getOrDefault(id, Map.of()).get(basis);
      if (held != null) {
        found.computeIfAbsent(held, each -> new ArrayList<>()).add(id);
      }
    }
    for (Held small : willFill ? smallTier(found) : List.<Held>of()) {
      found.getOrDefault(small, List.of()).forEach(id -> release(id, small));
      found.remove(small);
    }
    List<Cached<T>> result = new ArrayList<>();
    for (Held held : found.keySet()) {
      touch(held);
      result.add(new Cached<>(kind.cast(held.cached.index()), held.cached.file()));
    }
    return result;
  }

  private static List<Held> smallTier(Map<Held, List<FileId>> found) {
    Map<Held, Long> rows = new HashMap<>();
    found.forEach((held, ids) -> rows.put(held, ids.stream().mapToLong(FileId::rows).sum()));
    List<Held> ascending = new ArrayList<>(found.keySet());
    ascending.sort(Comparator.comparingLong(held -> rows.getOrDefault(held, 0L)));
    int count = 0;
    long smaller = 0;
    for (int i = 0; i < ascending.size(); i++) {
      long own = rows.getOrDefault(ascending.get(i), 0L);
      if (own <= Math.min(2 * smaller, TIER_MAX_ROWS)) {
        count = i + 1;
      }
      smaller += own;
    }
    return count < TIER_INDEXES ? List.of() : ascending.subList(0, count);
  }

  private void touch(Held held) {
    held.used = clock.instant();
    indexes.remove(held);
    indexes.add(held);
  }

  /** Whether an index of about this size would be taken now. The disk must hold its spill too. */
  public synchronized boolean hasRoom(long bytes, List<DataFile> files) {
    return canFree(bytes + files.size() * BYTES_PER_DATA_FILE)
        && temporaryDirectory.toFile().getUsableSpace() / 3 > bytes;
  }

  private boolean canFree(long bytes) {
    long free = maxBytes - usedBytes;
    Instant idleBefore = clock.instant().minus(IN_USE);
    for (Held held : indexes) {
      if (free >= bytes || held.used.isAfter(idleBefore)) {
        break;
      }
      free += held.bytes;
    }
    return free >= bytes;
  }

  /**
   * Adds an index of all rows of some files, if there is room and the disk takes it.
   *
   * @param bytes at least the size of its blocks
   */
  public void add(Object basis, List<DataFile> files, long bytes, Maker maker) {
    long checksums = (bytes / BLOCK_BYTES + 1) * BlockFile.CHECKSUM_BYTES;
    long reserved = bytes + checksums + files.size() * BYTES_PER_DATA_FILE;
    if (files.isEmpty() || !reserve(reserved)) {
      return;
    }
    Held held = null;
    try {
      held = new Held(write(maker), basis, files);
    } catch (IOException e) {
      LOG.warn("Cannot add to the key cache in {}: {}", temporaryDirectory, e.toString());
    } finally {
      settle(reserved, held);
    }
  }

  private synchronized boolean reserve(long bytes) {
    if (!canFree(bytes)) {
      return false;
    }
    while (usedBytes + bytes > maxBytes) {
      remove(indexes.iterator().next());
    }
    usedBytes += bytes;
    return true;
  }

  private Cached<?> write(Maker maker) throws IOException {
    BlockFile.Writer writer = BlockFile.create(directory());
    try (writer) {
      return new Cached<>(maker.write(writer), writer.finish());
    } catch (Throwable e) {
      FileUtils.deleteQuietly(writer.path().toFile());
      throw e;
    }
  }

  /** Made when it is first needed, and again if someone has removed it. */
  private synchronized Path directory() throws IOException {
    if (!isEnabled()) {
      throw new IOException("it is closed");
    } else if (directory == null || !Files.isDirectory(directory.path())) {
      clear();
      directory = CacheDirectory.createIn(temporaryDirectory);
    }
    return directory.path();
  }

  private synchronized void settle(long reserved, @Nullable Held held) {
    usedBytes -= reserved;
    if (held == null) {
      return;
    }
    for (FileId id : held.files) {
      Held older = byFile.getOrDefault(id, Map.of()).get(held.basis);
      if (older != null) {
        release(id, older);
      }
      byFile.computeIfAbsent(id, each -> new HashMap<>(4)).put(held.basis, held);
    }
    usedBytes += held.bytes;
    touch(held);
    if (!isEnabled()) {
      remove(held);
    }
  }

  /** Drops an index that could not be read. */
  public synchronized void drop(Cached<?> damaged, IOException why) {
    for (Held held : List.copyOf(indexes)) {
      if (held.cached.file().equals(damaged.file())) {
        LOG.warn("Dropped an index from the key cache: {}", why.toString());
        remove(held);
      }
    }
  }

  /** Drops every index that holds one of the files, since any of them may be wrong. */
  public synchronized void drop(List<DataFile> files) {
    files.forEach(file -> holders(FileId.of(file)).forEach(this::remove));
  }

  /** Says that the files are about to leave their table. */
  public synchronized void release(List<DataFile> files) {
    for (DataFile file : files) {
      FileId id = FileId.of(file);
      holders(id).forEach(held -> release(id, held));
    }
  }

  private List<Held> holders(FileId id) {
    return List.copyOf(byFile.getOrDefault(id, Map.of()).values());
  }

  /** An index goes once three quarters of it are of no use. */
  private void release(FileId id, Held held) {
    if (held.files.remove(id)) {
      unlink(id, held);
      held.wantedRows -= id.rows();
      if (held.wantedRows <= held.rows / 4) {
        remove(held);
      }
    }
  }

  private void unlink(FileId id, Held held) {
    byFile.computeIfPresent(
        id,
        (key, byBasis) -> byBasis.remove(held.basis, held) && byBasis.isEmpty() ? null : byBasis);
  }

  /** A task that is reading the file goes on, and one that has yet to open it scans. */
  private void remove(Held held) {
    if (indexes.remove(held)) {
      held.files.forEach(id -> unlink(id, held));
      held.files.clear();
      usedBytes -= held.bytes;
      FileUtils.deleteQuietly(held.cached.file().path().toFile());
    }
  }

  private void clear() {
    List.copyOf(indexes).forEach(this::remove);
    if (directory != null) {
      directory.delete();
      directory = null;
    }
  }

  /** Removes its directory. Tasks that still use it scan. */
  @Override
  public synchronized void close() {
    maxBytes = 0;
    clear();
  }
}
