package io.sinter.delta;

import io.sinter.delta.log.LogDirectory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/**
 * The table's store, with the {@link ShownFiles} laid over it. The manifests that a commit stages
 * stay in memory too.
 */
final class DeltaFileIO implements DelegateFileIO {
  private static final long serialVersionUID = 1L;

  private final DelegateFileIO store;
  private final String inMemory;
  private final transient Map<String, InMemoryOutputFile> staged = new ConcurrentHashMap<>();

  DeltaFileIO(LogDirectory log) {
    this.store = log.store().io();
    this.inMemory = ShownFiles.location(log, "");
  }

  void forgetStaged() {
    staged.clear();
  }

  @Override
  public InputFile newInputFile(String location) {
    if (!location.startsWith(inMemory)) {
      return store.newInputFile(location);
    }
    InMemoryOutputFile own = staged.get(location);
    byte[] bytes = own == null ? ShownFiles.read(location) : own.toByteArray();
    if (bytes == null) {
      throw new NotFoundException("%s is no longer in memory", location);
    }
    return new InMemoryInputFile(location, bytes);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return location.startsWith(inMemory)
        ? newInputFile(location)
        : store.newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return location.startsWith(inMemory)
        ? staged.computeIfAbsent(location, name -> new InMemoryOutputFile(name))
        : store.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    if (location.startsWith(inMemory)) {
      staged.remove(location);
    } else {
      store.deleteFile(location);
    }
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    List<String> stored = new ArrayList<>();
    for (String location : locations) {
      if (location.startsWith(inMemory)) {
        staged.remove(location);
      } else {
        stored.add(location);
      }
    }
    store.deleteFiles(stored);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return store.listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    store.deletePrefix(prefix);
  }

  @Override
  public Map<String, String> properties() {
    return store.properties();
  }
}
