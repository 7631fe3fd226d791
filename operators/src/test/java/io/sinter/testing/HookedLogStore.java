package io.sinter.testing;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableHandle;
import io.sinter.delta.DeltaOperations;
import io.sinter.delta.log.LocalLogStore;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogStore;
import io.sinter.delta.replay.FollowedLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.DelegateFileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** A local disk, on which a test comes between Sinter and its commits to a Delta log. */
public final class HookedLogStore implements LogStore {
  private static final LogStore DISK =
      new LocalLogStore(new HadoopFileIO(new CatalogConfig(Map.of()).hadoop()));

  /** Is given the real put, and answers in its place. */
  public interface Hook {
    boolean commit(BooleanSupplier put);
  }

  private volatile Hook commits = BooleanSupplier::getAsBoolean;
  private volatile HookedIO.Hook storage = (access, location) -> {};
  private final HookedIO hooked =
      new HookedIO(DISK.io(), (access, location) -> storage.before(access, location));
  private final DelegateFileIO io =
      new HadoopFileIO(new CatalogConfig(Map.of()).hadoop()) {
        @Override
        public InputFile newInputFile(String location) {
          return hooked.newInputFile(location);
        }

        @Override
        public InputFile newInputFile(String location, long length) {
          return hooked.newInputFile(location, length);
        }

        @Override
        public OutputFile newOutputFile(String location) {
          return hooked.newOutputFile(location);
        }

        @Override
        public void deleteFile(String location) {
          hooked.deleteFile(location);
        }

        @Override
        public void deleteFiles(Iterable<String> locations) {
          locations.forEach(this::deleteFile);
        }
      };

  public void onCommit(Hook hook) {
    commits = hook;
  }

  public void onNextCommit(Hook hook) {
    commits =
        put -> {
          commits = BooleanSupplier::getAsBoolean;
          return hook.commit(put);
        };
  }

  public void onStorage(HookedIO.Hook hook) {
    storage = hook;
  }

  public TableHandle handle(DeltaTestTable table, FollowedLog followed) {
    return new TableHandle(
        table.name(),
        () -> new DeltaOperations(new LogDirectory(this, table.root().toString()), followed));
  }

  @Override
  public boolean putIfAbsent(String location, byte[] bytes) {
    BooleanSupplier put = () -> DISK.putIfAbsent(location, bytes);
    return location.matches(".*/\\d{20}\\.json") ? commits.commit(put) : put.getAsBoolean();
  }

  @Override
  public DelegateFileIO io() {
    return io;
  }

  @Override
  public List<Listed> list(String directory, String from) {
    return DISK.list(directory, from);
  }

  @Override
  public List<String> directories(String directory) {
    return DISK.directories(directory);
  }

  @Override
  public boolean hasDirectory(String directory) {
    return DISK.hasDirectory(directory);
  }

  @Override
  public Optional<Stored> read(String location) {
    return DISK.read(location);
  }

  @Override
  public Optional<String> tag(String location) {
    return DISK.tag(location);
  }

  @Override
  public void overwrite(String location, byte[] bytes) {
    DISK.overwrite(location, bytes);
  }

  @Override
  public Optional<String> checkAtomicCommits(String table) {
    return DISK.checkAtomicCommits(table);
  }
}
