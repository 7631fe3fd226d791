package io.sinter.upkeep.register;

import io.sinter.Internal;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileDeleter;
import io.sinter.upkeep.files.MetadataFiles;
import io.sinter.upkeep.files.ReachableFiles;
import io.sinter.upkeep.files.SharedLocationCheck;
import io.sinter.upkeep.files.TableFileNames;
import io.sinter.upkeep.files.TableLocations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.io.FileInfo;

/** Removes a table from the catalog and, if asked, deletes its files. */
@Internal
public final class DropTable {
  /** What was dropped. */
  public record Result(String table, boolean dryRun, int deletedFiles, List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      String files = Figures.count(deletedFiles, "file");
      if (deletedFiles == 0) {
        return table
            + (dryRun ? ": would drop it, and keep its files" : ": dropped; its files are kept");
      }
      return table + (dryRun ? ": would drop it, and delete " : ": dropped, and deleted ") + files;
    }
  }

  private DropTable() {}

  public static Result run(CatalogTables tables, TableName name, boolean purge, boolean dryRun) {
    boolean isDirectory = name.isPath() || tables.config().isHadoop();
    if (purge) {
      UpkeepTarget target = UpkeepTarget.of(tables.handle(name));
      TableView table = target.refresh();
      return table.isDelta()
          ? DeltaEntry.purge(tables, target, table, dryRun)
          : purge(tables, target, table, isDirectory, dryRun);
    }
    if (isDirectory || dryRun) {
      tables.load(name);
    }
    if (isDirectory) {
      throw SinterException.badInput(
          "Cannot drop %s and keep its files: a path-based table is nothing but its files. Use --purge"
              .formatted(name));
    } else if (!dryRun) {
      unlist(tables, name);
    }
    return new Result(name.text(), dryRun, 0, List.of());
  }

  /** It does not load the table, so one whose metadata is lost can still be dropped. */
  private static void unlist(CatalogTables tables, TableName name) {
    if (!tables.catalog().dropTable(name.identifier(), false)
        && !DeltaEntry.unregister(tables, name)) {
      throw new SinterException(
          Code.TABLE_NOT_FOUND, "Cannot find table " + name + ": it is not in " + tables.config());
    }
  }

  /** A catalog's own purge would delete imported files, or a whole directory, whoever owns them. */
  private static Result purge(
      CatalogTables tables,
      UpkeepTarget target,
      TableView first,
      boolean isDirectory,
      boolean dryRun) {
    TableName name = first.name();
    TableLocations tableLocations = new TableLocations(first);
    tableLocations.checkHasDirectory();
    List<FileInfo> listing = DirectoryListing.of(first.io(), first.metadata().location());
    TableView table = target.refresh(first);
    SharedLocationCheck sharedLocation = new SharedLocationCheck(table, listing);
    sharedLocation.checkNotForked(target.clock().instant());
    ReachableFiles reachable = new ReachableFiles(target).newRemainder();
    reachable.addAll(table);

    List<String> warnings = new ArrayList<>();
    List<String> known = new ArrayList<>(MetadataFiles.of(table.metadata()));
    known.removeIf(file -> !table.io().newInputFile(file).exists());
    reachable.forEach((file, kind) -> known.add(file));
    if (known.removeIf(file -> !tableLocations.contains(file))) {
      warnings.add("Left the files that lie outside the table's locations");
    }
    Optional<String> otherTableFile = sharedLocation.findOtherTableFile(target.ioParallelism());
    TableFileNames fileNames = new TableFileNames(table.metadata());
    List<String> others = new ArrayList<>();
    if (otherTableFile.isPresent()) {
      warnings.add(
          "Left the files that the table does not list, because %s is another table's"
              .formatted(otherTableFile.get()));
    } else {
      reachable.match(
          unlisted(listing, known),
          (file, spellings) -> {
            boolean goes =
                !spellings.isEmpty() || fileNames.goesWithTable(TableFileNames.subject(file));
            (goes ? known : others).add(file);
          });
      Collections.sort(others);
      warnings.addAll(TableFileNames.left(others));
    }
    Map<String, String> files = new LinkedHashMap<>();
    known.forEach(file -> files.putIfAbsent(NormalizedLocation.of(file).path(), file));

    if (!dryRun) {
      TableLocations.checkCollectable(target.refresh(first));
      if (!isDirectory) {
        unlist(tables, name);
      }
      if (!delete(target, table, isDirectory, files.values())) {
        warnings.add(FileDeleter.leftToStore(files.size(), "file"));
        files.clear();
      }
      if (otherTableFile.isEmpty()
          && DirectoryListing.isOnDisk(table.io(), table.metadata().location())) {
        removeEmptyDirectories(
            Path.of(NormalizedLocation.of(table.metadata().location()).path()),
            directory -> others.isEmpty() || fileNames.hasDirectory(directory));
      }
    }
    return new Result(name.text(), dryRun, files.size(), warnings);
  }

  /** What the table does not name, in order. Hadoop deletes a checksum along with its file. */
  private static List<String> unlisted(List<FileInfo> listing, List<String> known) {
    Set<String> named = new HashSet<>();
    known.forEach(file -> named.add(NormalizedLocation.of(file).path()));
    Set<String> present = new HashSet<>();
    listing.forEach(file -> present.add(file.location()));
    return present.stream()
        .filter(file -> !file.endsWith("/") && !named.contains(NormalizedLocation.of(file).path()))
        .filter(
            file ->
                TableFileNames.subject(file).equals(file)
                    || !present.contains(TableFileNames.subject(file)))
        .sorted()
        .toList();
  }

  /** A path-based table ends with its metadata, and must not outlive its data. */
  private static boolean delete(
      UpkeepTarget target, TableView table, boolean isDirectory, Collection<String> files) {
    Map<Boolean, List<String>> first =
        files.stream()
            .collect(
                Collectors.partitioningBy(file -> isDirectory && MetadataFiles.isMetadata(file)));
    FileDeleter.STORE.deleteAll(
        () -> table, target.ioParallelism(), first.getOrDefault(true, List.of()));
    return FileDeleter.STORE.deleteAll(
        () -> table, target.ioParallelism(), first.getOrDefault(false, List.of()));
  }

  static void removeEmptyDirectories(Path root, Predicate<NormalizedLocation> isOurs) {
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
            && isOurs.test(NormalizedLocation.of(path.toString()))
            && ArrayUtils.isEmpty(path.toFile().list())) {
          Files.delete(path);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
