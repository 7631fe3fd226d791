package io.sinter.upkeep.delete;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.FileChanges;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.predicate.SqlPredicates;
import io.sinter.rewrite.resolve.DeadRows;
import io.sinter.snapshot.ApplicableDeletes;
import io.sinter.snapshot.LiveFiles;
import io.sinter.text.Figures;
import io.sinter.upkeep.CheckedDeleteWriter;
import io.sinter.upkeep.UpkeepCommit;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes the rows that match a predicate: whole files by metadata, the rest by position.
 *
 * <p>Every attempt works from the files of its own base, so the commit deletes exactly what matches
 * at that moment, whatever was written or compacted meanwhile. The predicate is not recorded in the
 * table, since it may quote the very value that is to be erased.
 */
@Internal
public final class DeleteRows {
  /**
   * What was deleted.
   *
   * @param snapshotId null if nothing was committed
   * @param deletedRows live rows, counted when their file was last examined
   * @param removedFiles data files removed whole
   * @param markedFiles data files that got position deletes, or were copied without the rows
   */
  public record Result(
      String table,
      boolean dryRun,
      @Nullable Long snapshotId,
      long deletedRows,
      int removedFiles,
      int markedFiles,
      List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      return deletedRows == 0
          ? table + ": no row matches"
          : "%s: %s %s (%s whole, %d by position)"
              .formatted(
                  table,
                  dryRun ? "would delete" : "deleted",
                  Figures.count(deletedRows, "row"),
                  Figures.count(removedFiles, "file"),
                  markedFiles);
    }
  }

  private record Resolved(long sequenceNumber, List<String> positionDeletes, DeadRows rows) {}

  private final int schemaId;
  private final MatchingFiles matchingFiles;
  private final CheckedDeleteWriter deletes = new CheckedDeleteWriter();
  private final Supplier<CopyOnWrite> copyOnWrite;
  private @Nullable CopyOnWrite copies;
  private final Map<String, Resolved> resolved = new HashMap<>();
  private final List<DataFile> whole = new ArrayList<>();
  private final Map<DataFile, RoaringBitmap> partial = new LinkedHashMap<>();
  private List<DeleteFile> equalities = List.of();
  private long rows;

  /** Whether a file may be left, if the table's format version cannot delete a part of it. */
  private final boolean mayLeave;

  private int left;

  private DeleteRows(UpkeepTarget target, TableView table, Expression predicate, boolean mayLeave) {
    Schema schema = table.metadata().schema();
    this.mayLeave = mayLeave;
    this.copyOnWrite = () -> new CopyOnWrite(target.settings().resolve(table));
    this.schemaId = schema.schemaId();
    this.matchingFiles = new MatchingFiles(target, predicate, schema);
  }

  public static Result run(UpkeepTarget target, @Nullable String where, boolean dryRun) {
    if (where == null || where.isBlank()) {
      throw SinterException.badInput(
          "Cannot delete from "
              + target.name()
              + " without a predicate. For every row, use WHERE true");
    }
    TableView table = target.onItsBranch(target.refresh());
    Expression predicate =
        SqlPredicates.parse(where, table.metadata().schema(), target.clock().instant());
    return run(target, table, predicate, Purpose.DELETE, dryRun);
  }

  /** Why rows are deleted, which their snapshot's summary says. */
  public enum Purpose {
    DELETE,
    ERASE,
    ROW_TTL
  }

  /** For a predicate on this version's schema. The view's main branch is the one to change. */
  public static Result run(
      UpkeepTarget target, TableView table, Expression predicate, Purpose purpose, boolean dryRun) {
    Optional.ofNullable(table.delta())
        .ifPresent(delta -> delta.definition().checkRowsMayGo(target.name()));
    DeleteRows delete = new DeleteRows(target, table, predicate, purpose == Purpose.ROW_TTL);
    String operation = purpose.name().toLowerCase(Locale.ROOT).replace('_', '-');
    // The long reading comes before the first attempt, which then has only news to catch up on.
    delete.select(table);
    Long snapshotId =
        dryRun || delete.rows == 0
            ? null
            : new UpkeepCommit(target, operation).run(table, delete::write);
    return new Result(
        target.name(),
        dryRun,
        snapshotId,
        delete.rows,
        delete.whole.size(),
        delete.partial.size(),
        delete.left == 0
            ? List.of()
            : List.of(
                "Format version 1 has no position deletes, so rows stay in %s until all of a file's rows match"
                    .formatted(Figures.count(delete.left, "file"))));
  }

  private LiveFiles select(TableView table) {
    if (table.metadata().currentSchemaId() != schemaId) {
      throw new SinterException(
          Code.COMMIT_REJECTED,
          "Cannot delete from " + table + ": its schema changed meanwhile. Try again");
    }
    LiveFiles files = matchingFiles.at(table);
    Map<DataFile, RoaringBitmap> hits = matchingFiles.rows(files);
    resolve(table, files, hits.keySet());
    whole.clear();
    partial.clear();
    rows = 0;
    left = 0;
    hits.forEach((file, matching) -> classify(table, file, matching));
    if (!partial.isEmpty() && table.metadata().formatVersion() == 1) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot delete part of a file from %s: format version 1 has no position deletes. Upgrade it first"
              .formatted(table));
    }
    return files;
  }

  private void classify(TableView table, DataFile file, RoaringBitmap matching) {
    DeadRows dead = Objects.requireNonNull(resolved.get(file.location())).rows();
    int live = RoaringBitmap.andNotCardinality(matching, dead.all());
    boolean isWhole = RoaringBitmap.orCardinality(matching, dead.all()) == file.recordCount();
    if (mayLeave && !isWhole && table.metadata().formatVersion() == 1) {
      left++;
      return;
    }
    rows += live;
    if (live > 0 && isWhole) {
      whole.add(file);
    } else if (live > 0) {
      // A deletion vector hides every earlier position delete of its file.
      partial.put(
          file,
          table.isV3()
              ? RoaringBitmap.or(matching, dead.byPosition())
              : RoaringBitmap.andNot(matching, dead.all()));
    }
  }

  /**
   * A new equality delete only kills more rows, so under constant upserts an earlier answer still
   * deletes the right ones. Any other change to a file's deletes, or to its sequence number, has it
   * resolved again.
   */
  private void resolve(TableView table, LiveFiles files, Set<DataFile> hits) {
    if (!equalities.stream().allMatch(files::contains)) {
      resolved.clear();
    }
    equalities = files.deletes().stream().filter(LiveFiles::isEquality).toList();
    Function<DataFile, List<String>> positions =
        file ->
            files.deletesFor(file).positions().stream()
                .map(ApplicableDeletes::id)
                .sorted()
                .toList();
    List<DataFile> stale = new ArrayList<>();
    for (DataFile file : hits) {
      Resolved known = resolved.get(file.location());
      if (known == null
          || known.sequenceNumber() != LiveFiles.sequence(file)
          || !known.positionDeletes().equals(positions.apply(file))) {
        stale.add(file);
      }
    }
    Map<String, DeadRows> dead = DeadRows.of(table, files, stale);
    for (DataFile file : stale) {
      resolved.put(
          file.location(),
          new Resolved(
              LiveFiles.sequence(file),
              positions.apply(file),
              Objects.requireNonNull(dead.get(file.location()))));
    }
  }

  private void write(UpkeepCommit.Draft draft) {
    LiveFiles files = select(draft.view());
    if (rows == 0) {
      return;
    } else if (!partial.isEmpty() && !draft.view().takesPositionDeletes()) {
      copyWithout(draft, files);
      return;
    }
    FileChanges changes = new FileChanges();
    whole.forEach(changes::removeRows);
    // Removing their deletes in the same snapshot would make it an overwrite, unless it adds some.
    if (!partial.isEmpty()) {
      whole.forEach(file -> files.deletesNaming(file.location()).forEach(changes::removeDeletes));
    }
    partial.forEach(
        (file, positions) -> {
          if (draft.view().isV3()) {
            files.deletesNaming(file.location()).forEach(changes::removeDeletes);
          }
          changes.addDeletes(deletes.write(draft, file, positions));
        });
    draft.stageDelta(changes);
  }

  private void copyWithout(UpkeepCommit.Draft draft, LiveFiles files) {
    CopyOnWrite copier = copies == null ? copyOnWrite.get() : copies;
    copies = copier;
    FileChanges changes = new FileChanges();
    Map<DataFile, RoaringBitmap> hits = new LinkedHashMap<>(partial);
    whole.forEach(file -> hits.put(file, RoaringBitmap.bitmapOfRange(0, file.recordCount())));
    hits.forEach(
        (file, matching) -> {
          files.deletesNaming(file.location()).forEach(changes::removeDeletes);
          copier.replace(
              draft,
              file,
              matching,
              Objects.requireNonNull(resolved.get(file.location())).rows().all(),
              changes);
        });
    draft.stageDelta(changes);
  }
}
