package io.sinter.simulation;

import io.sinter.disk.KeyCache;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.FileFilterUtils;
import org.apache.commons.io.filefilter.TrueFileFilter;

/** The local disk of one run's workers, with a key cache for each process that has one. */
final class SimulatedDisk implements AutoCloseable {
  private final List<KeyCache> caches = new ArrayList<>();
  private Path directory;

  /** The smaller size has room for the keys of only a few files. */
  KeyCache newCache(SeededChoices choices, InstantSource clock) {
    long bytes = choices.pick(List.of(0L, 400L << 10, 64L << 20, 64L << 20));
    try {
      directory = directory == null ? Files.createTempDirectory("sinter-simulation") : directory;
      caches.add(new KeyCache(Files.createTempDirectory(directory, "process"), bytes, clock));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return caches.get(caches.size() - 1);
  }

  Collection<File> indexes() {
    return FileUtils.listFiles(
        directory.toFile(), FileFilterUtils.prefixFileFilter("keys-"), TrueFileFilter.INSTANCE);
  }

  /** Which block a lookup reads depends on random names, so only a whole loss can be replayed. */
  void loseIndexes() {
    indexes().forEach(FileUtils::deleteQuietly);
  }

  @Override
  public void close() {
    caches.forEach(KeyCache::close);
    if (directory != null) {
      FileUtils.deleteQuietly(directory.toFile());
    }
  }
}
