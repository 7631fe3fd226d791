package io.sinter.rewrite.resolve;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeySpace;
import io.sinter.format.deletes.PositionReader;
import io.sinter.snapshot.EqualityKeyColumns;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.PathSpellingCheck;
import io.sinter.task.PositionDeleteTiers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Resolves the deletes on a group of data files, all of one partition, into a bitmap of dead rows
 * for each. Every delete file is read once for the group.
 */
@Internal
public final class DeleteResolver {
  private final TableView table;
  private final LiveFiles snapshot;
  private final List<DeleteFile> deletes;
  private final Map<String, DataFile> inputs = new HashMap<>();
  private final Map<DataFile, RoaringBitmap> dead = new LinkedHashMap<>();

  /** How many rows each data file's own delete file lists, for those that have exactly one. */
  private final Map<DataFile, Integer> ownRows = new HashMap<>();

  private final Set<String> kept = new HashSet<>();

  public DeleteResolver(TableView table, LiveFiles snapshot, List<DataFile> group) {
    this.table = table;
    this.snapshot = snapshot;
    this.deletes = snapshot.deletesFor(group);
    for (DataFile file : group) {
      inputs.put(file.location(), file);
      dead.put(file, new RoaringBitmap());
    }
  }

  /** The rows found dead so far, in the group's order. */
  public Map<DataFile, RoaringBitmap> dead() {
    return dead;
  }

  /** The locations of the delete files that {@link #applyPositionsByTier} left unread. */
  public Set<String> kept() {
    return kept;
  }

  /** Whether the file's own delete files are as they should be, and list all the rows already. */
  public boolean isSettled(DataFile file, RoaringBitmap rows) {
    List<DeleteFile> own =
        snapshot.deletesFor(file).own().stream()
            .filter(delete -> !kept.contains(delete.location()))
            .toList();
    if (own.isEmpty()) {
      return rows.isEmpty();
    }
    return own.size() == 1
        && ContentFileUtil.isDV(own.get(0)) == table.isV3()
        && ownRows.getOrDefault(file, -1) == rows.getCardinality();
  }

  public void applyPositions() {
    applyPositions(delete -> true);
  }

  /**
   * In place of {@link #applyPositions}, and after the equality deletes: leaves out each data
   * file's own delete files that are much larger than what is new. So a row that is dead twice over
   * may end up listed twice, which readers allow.
   */
  public void applyPositionsByTier() {
    applyPositions(delete -> !ContentFileUtil.isFileScoped(delete));
    dead.forEach(
        (file, added) ->
            PositionDeleteTiers.kept(snapshot.deletesFor(file).own(), added.getLongCardinality())
                .forEach(delete -> kept.add(delete.location())));
    applyPositions(
        delete -> ContentFileUtil.isFileScoped(delete) && !kept.contains(delete.location()));
  }

  private void applyPositions(Predicate<DeleteFile> chosen) {
    new PositionReader(table)
        .readAll(
            deletes.stream()
                .filter(delete -> !LiveFiles.isEquality(delete))
                .filter(chosen)
                .toList(),
            (delete, listed) -> {
              PathSpellingCheck.checkSpelling(listed.keySet(), inputs.keySet());
              listed.forEach((path, rows) -> apply(delete, path, rows));
            });
  }

  private void apply(DeleteFile delete, String path, RoaringBitmap rows) {
    DataFile file = inputs.get(path);
    if (file != null && snapshot.appliesByPosition(delete, file)) {
      rows.remove(file.recordCount(), 1L << 32);
      dead.computeIfAbsent(file, key -> new RoaringBitmap()).or(rows);
      if (ContentFileUtil.isFileScoped(delete)) {
        ownRows.put(file, rows.getCardinality());
      }
    }
  }

  public void applyEqualities(KeySpace space) {
    Map<Set<Integer>, List<DeleteFile>> byKey = new LinkedHashMap<>();
    for (DeleteFile delete : deletes) {
      if (LiveFiles.isEquality(delete)) {
        byKey
            .computeIfAbsent(new TreeSet<>(delete.equalityFieldIds()), ids -> new ArrayList<>())
            .add(delete);
      }
    }

    byKey.forEach(
        (ids, files) ->
            new EqualityResolver(
                    new KeyReader(table, EqualityKeyColumns.of(table.metadata(), ids)),
                    files,
                    space,
                    dead)
                .markDead());
  }
}
