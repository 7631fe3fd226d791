package io.sinter.upkeep.register;

import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.DeltaRegistrations;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.delta.log.KernelLog;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogState;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.error.SinterException;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.DeltaDirectory;
import io.sinter.upkeep.files.FileDeleter;
import io.sinter.upkeep.files.TableFileNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.io.FileInfo;

/** Registers and drops a Delta table. */
final class DeltaEntry {
  private DeltaEntry() {}

  static RegisterTable.Result register(
      CatalogTables tables, TableName name, String directory, boolean dryRun) {
    String commit = tables.delta().open(directory).current().metadataFileLocation();
    Optional<String> known = tables.deltaLocation(name);
    if (known
        .filter(other -> NormalizedLocation.of(other).isSame(NormalizedLocation.of(directory)))
        .isPresent()) {
      return new RegisterTable.Result(name.text(), dryRun, false, commit, List.of());
    } else if (known.isPresent() || tables.catalog().tableExists(name.identifier())) {
      throw SinterException.badInput("Cannot register " + name + ": another table has that name");
    }
    SupportsNamespaces databases = databases(tables, name);
    Namespace database = name.identifier().namespace();
    if (!dryRun) {
      if (!databases.namespaceExists(database)) {
        databases.createNamespace(database);
      }
      databases.setProperties(
          database, Map.of(DeltaRegistrations.key(name.identifier()), directory));
    }
    return new RegisterTable.Result(
        name.text(),
        dryRun,
        true,
        commit,
        List.of(
            "Only Sinter knows a Delta table by this name. Other engines still use its directory"));
  }

  private static SupportsNamespaces databases(CatalogTables tables, TableName name) {
    if (tables.catalog() instanceof SupportsNamespaces databases) {
      return databases;
    }
    throw SinterException.badInput(
        "Cannot register " + name + ": the catalog keeps no properties of its databases");
  }

  /** Returns false if no Delta table has the name. */
  static boolean unregister(CatalogTables tables, TableName name) {
    if (name.isPath() || tables.deltaLocation(name).isEmpty()) {
      return false;
    }
    databases(tables, name)
        .removeProperties(
            name.identifier().namespace(), Set.of(DeltaRegistrations.key(name.identifier())));
    return true;
  }

  /** The log goes first: a table must not outlive its data. Files outside its directory stay. */
  static DropTable.Result purge(
      CatalogTables tables, UpkeepTarget target, TableView table, boolean dryRun) {
    DeltaVersion head = Objects.requireNonNull(table.delta());
    DeltaDirectory directory = new DeltaDirectory(table);
    LogState state = new KernelLog(head.log()).stateAt(head.version());
    Set<String> named =
        Stream.concat(state.adds().stream(), state.removes().stream())
            .flatMap(file -> file.locations(head.log()).stream())
            .map(DeltaDirectory::identity)
            .collect(Collectors.toSet());
    boolean alone = directory.findOtherTableFile().isEmpty();
    List<String> log = new ArrayList<>();
    List<String> content = new ArrayList<>();
    List<String> others = new ArrayList<>();
    for (FileInfo file : directory.files()) {
      DeltaDirectory.Kind kind = directory.kindOf(file.location());
      if (kind == DeltaDirectory.Kind.BOOKKEEPING) {
        log.add(file.location());
      } else if (kind != DeltaDirectory.Kind.CHECKSUM) {
        boolean goes =
            named.contains(DeltaDirectory.identity(file.location()))
                || (alone && kind != DeltaDirectory.Kind.OTHER);
        (goes ? content : others).add(file.location());
      }
    }
    Collections.sort(others);
    List<String> warnings = new ArrayList<>(TableFileNames.left(others));
    int count = log.size() + content.size();
    if (!dryRun) {
      table.checkSameTable(target.refresh());
      unregister(tables, table.name());
      FileDeleter.STORE.deleteAll(() -> table, target.ioParallelism(), log);
      if (!FileDeleter.STORE.deleteAll(() -> table, target.ioParallelism(), content)) {
        warnings.add(FileDeleter.leftToStore(count, "file"));
        count = 0;
      }
      String home = table.metadata().location();
      if (DirectoryListing.isOnDisk(table.io(), home)) {
        DropTable.removeEmptyDirectories(
            Path.of(NormalizedLocation.of(home).path()),
            each -> others.isEmpty() || each.path().contains(LogDirectory.NAME));
      }
    }
    return new DropTable.Result(target.name(), dryRun, count, warnings);
  }
}
