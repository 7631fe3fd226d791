package io.sinter.benchmark;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Exclusive use of a generated table. Iceberg's paths are absolute, so a table cannot be copied: it
 * is reset by removing every file that it did not have at first.
 */
final class Fixture implements Closeable {
  private static final String HINT = "metadata/version-hint.text";
  private static final String HINT_CHECKSUM = "metadata/.version-hint.text.crc";

  private record Pristine(long snapshotId, String versionHint, Set<String> files) {}

  private final Path location;
  private final FileChannel lock;
  private final Pristine pristine;

  Fixture(Workload workload, Settings settings) throws IOException {
    this.location = settings.work().resolve(workload + "-" + settings.scaleName());
    this.lock =
        FileChannel.open(sibling(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (lock.tryLock() == null) {
      System.err.println("Waiting for another run to finish with " + location);
      lock.lock();
    }
    if (!Files.exists(sibling(".pristine.json")) || !Files.exists(location)) {
      generate(workload, settings);
    }
    this.pristine = Json.read(sibling(".pristine.json"), Pristine.class);
  }

  Path location() {
    return location;
  }

  long snapshotId() {
    return pristine.snapshotId();
  }

  /** Where the first reading of the pristine rows is kept. */
  Path rowsFile() {
    return sibling(".rows.json");
  }

  void reset() throws IOException {
    Set<String> files = list();
    if (!files.containsAll(pristine.files())) {
      throw new RunFailure(
          "Cannot reset %s: some of its first files are gone. Remove the directory", location);
    }
    files.removeAll(pristine.files());
    for (String file : files) {
      Files.delete(location.resolve(file));
    }
    Files.deleteIfExists(location.resolve(HINT_CHECKSUM));
    Files.writeString(location.resolve(HINT), pristine.versionHint());
  }

  /** The size of the new data and delete files on disk, whether or not they were committed. */
  long bytesWritten() throws IOException {
    long bytes = 0;
    for (String file : list()) {
      if (file.startsWith("data/") && !file.endsWith(".crc") && !pristine.files().contains(file)) {
        bytes += Files.size(location.resolve(file));
      }
    }
    return bytes;
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private void generate(Workload workload, Settings settings) throws IOException {
    System.err.println("Generating " + location);
    Files.deleteIfExists(sibling(".pristine.json"));
    Files.deleteIfExists(rowsFile());
    Files.createDirectories(location);
    Files.deleteIfExists(location.resolve(HINT));
    Files.deleteIfExists(location.resolve(HINT_CHECKSUM));
    for (String file : list()) {
      Files.delete(location.resolve(file));
    }
    List<String> command = settings.java("benchmark", "3g", Workload.class.getName());
    command.addAll(List.of(workload.name(), location.toString(), settings.scaleName()));
    Child.start(settings, "generate-" + workload, command, Map.of()).await();
    long snapshotId = Tables.load(location).currentSnapshot().snapshotId();
    Json.write(
        sibling(".pristine.json"),
        new Pristine(snapshotId, Files.readString(location.resolve(HINT)), list()));
  }

  private Set<String> list() throws IOException {
    try (Stream<Path> paths = Files.walk(location)) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> location.relativize(path).toString())
          .filter(file -> !file.equals(HINT) && !file.equals(HINT_CHECKSUM))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  private Path sibling(String suffix) {
    return location.resolveSibling(location.getFileName() + suffix);
  }
}
