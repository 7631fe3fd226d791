package io.sinter.upkeep;

import io.sinter.io.DirectoryListing;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Files;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/**
 * A container that is a local directory, behind the manners of Iceberg's {@code ADLSFileIO}: a
 * listing names files from the container's root, and a deletion that fails is not reported.
 */
public final class AzureLikeIO implements DelegateFileIO {
  static final String CONTAINER = "abfss://lake@account.invalid";

  /** The property that names the directory. */
  static final String ROOT = "root";

  /** The locations that cannot be deleted. */
  static final Set<String> LEASED = ConcurrentHashMap.newKeySet();

  private static final long serialVersionUID = 1L;

  private Map<String, String> properties = Map.of();

  @Override
  public void initialize(Map<String, String> newProperties) {
    this.properties = Map.copyOf(newProperties);
  }

  @Override
  public Map<String, String> properties() {
    return properties;
  }

  private Path local(String location) {
    if (!location.matches("abfss?://.*")) {
      throw new IllegalArgumentException("Invalid ADLS URI: " + location);
    }
    return Path.of(properties.get(ROOT), location.replaceFirst("abfss?://[^/]*", ""));
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Blob(location, local(location));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Blob(location, local(location));
  }

  @Override
  public void deleteFile(String location) {
    if (!LEASED.contains(location)) {
      local(location).toFile().delete();
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    locations.forEach(this::deleteFile);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    int root = properties.get(ROOT).length() + 1;
    return DirectoryListing.of(new HadoopFileIO(), local(prefix).toString()).stream()
        .map(
            file ->
                new FileInfo(file.location().substring(root), file.size(), file.createdAtMillis()))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    throw new UnsupportedOperationException();
  }

  private record Blob(String location, Path path) implements InputFile, OutputFile {
    @Override
    public long getLength() {
      return path.toFile().length();
    }

    @Override
    public SeekableInputStream newStream() {
      return Files.localInput(path.toFile()).newStream();
    }

    @Override
    public boolean exists() {
      return path.toFile().exists();
    }

    @Override
    public PositionOutputStream create() {
      return Files.localOutput(path.toFile()).create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return Files.localOutput(path.toFile()).createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return this;
    }
  }
}
