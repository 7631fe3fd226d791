package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.TablePolicy;
import io.sinter.predicate.SqlPredicates;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.table.SinterOptions;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.delete.MatchingFiles;
import io.sinter.upkeep.erase.StoredValues;
import io.sinter.upkeep.erase.ValueHolder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Deletes rows, rewrites whatever of the current snapshot holds their values, and says what else
 * does. Like a delete, it records its predicate nowhere.
 */
@Internal
public final class Erase {
  /** A compaction that began before the delete may land after it, with the rows in a new file. */
  private static final int MAX_ROUNDS = 5;

  /**
   * What was erased, or would be. Its fields are its JSON.
   *
   * @param rewrittenFiles the data files that still stored those rows after the delete
   * @param erased whether nothing in storage holds the values
   */
  public record Result(
      String table,
      boolean dryRun,
      boolean check,
      long deletedRows,
      int rewrittenFiles,
      boolean erased,
      List<ValueHolder> holders,
      List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      String done =
          (dryRun ? "would delete %s and rewrite %s. " : "deleted %s and rewrote %s. ")
              .formatted(Figures.count(deletedRows, "row"), Figures.count(rewrittenFiles, "file"));
      String left =
          erased
              ? "Nothing in storage holds the values"
              : "The values are still in storage, with " + Figures.count(holders.size(), "holder");
      return table
          + ": "
          + (check ? StringUtils.uncapitalize(left) : done + left)
          + Figures.lines(holders.stream().map(ValueHolder::describe).toList());
    }
  }

  private final PassRunner passRunner;
  private final TableName name;
  private final Set<String> warnings = new LinkedHashSet<>();
  private final UpkeepTarget target;
  private final TableView first;
  private final Expression predicate;
  private final MatchingFiles dataFiles;

  public Erase(PassRunner passRunner, TableName name, @Nullable String where) {
    if (where == null || where.isBlank()) {
      throw SinterException.badInput("Cannot erase from " + name + " without a predicate");
    }
    this.name = name;
    this.target =
        UpkeepTarget.of(passRunner.tables().handle(name))
            .with(passRunner.settings())
            .with(passRunner.workers());
    this.first = target.refresh();
    first.checkIceberg("prove an erasure from");
    this.predicate =
        SqlPredicates.parse(where, first.metadata().schema(), target.clock().instant());
    this.dataFiles = new MatchingFiles(target, predicate, first.metadata().schema());
    TablePolicy policy = target.policy(first);
    // Equality deletes hold keys, and must go without a rewrite of every file that they apply to.
    this.passRunner =
        passRunner.with(
            Map.of(
                SinterOptions.BRANCH.key(),
                policy.upkeepBranch(),
                SinterOptions.STRATEGY.key(),
                "auto",
                SinterOptions.PUBLISH_DELETES.key(),
                policy.publishesByRewriting() ? "none" : "positions"));
  }

  /** Reads what is in storage, and changes nothing. */
  public Result check() {
    return result(false, true, 0, 0);
  }

  /** What {@link #run} would do. */
  public Result plan() {
    DeleteRows.Result deleted = delete(true);
    return result(
        true, false, deleted.deletedRows(), holdingFiles().size() - deleted.removedFiles());
  }

  public Result run() {
    target.table().checkAtomicCommits(first).ifPresent(warnings::add);
    StagedWapBatch.check(
        target.onItsBranch(first), passRunner.settings(), target.clock().instant());
    long rows = 0;
    int files = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      rows += delete(false).deletedRows();
      PassResult pass =
          Purge.pass(passRunner, name, CompactionRequest.purgeOf(holdingFiles()), false);
      warnings.addAll(pass.report().warnings());
      files += pass.report().outcome().files().dataRemoved();
      Problem problem = pass.report().problem();
      if (problem != null) {
        throw unfinished(problem, rows);
      } else if (holdingFiles().isEmpty()) {
        return result(false, false, rows, files);
      }
    }
    throw unfinished(
        new Problem(Code.COMMIT_REJECTED, "Other writers keep adding files with matching rows"),
        rows);
  }

  private SinterException unfinished(Problem problem, long rows) {
    return new SinterException(
        problem.code(),
        "Deleted %s from %s, but their values are not yet purged, so run it again. %s"
            .formatted(Figures.count(rows, "row"), name, problem.message()));
  }

  private DeleteRows.Result delete(boolean dryRun) {
    return DeleteRows.run(target, head(), predicate, DeleteRows.Purpose.ERASE, dryRun);
  }

  private TableView head() {
    TableView table = target.refresh(first);
    if (table.metadata().currentSchemaId() != first.metadata().currentSchemaId()) {
      throw new SinterException(
          Code.COMMIT_REJECTED,
          "Cannot erase from " + table + ": its schema changed meanwhile. Try again");
    }
    return target.onItsBranch(table);
  }

  /** The branch's data files that store a matching row, deleted or not. */
  private Set<String> holdingFiles() {
    return dataFiles.liveAt(head());
  }

  private Result result(boolean dryRun, boolean check, long rows, int files) {
    List<ValueHolder> holders =
        new StoredValues(target, predicate, first.metadata().schema(), dataFiles).holders();
    return new Result(
        name.text(), dryRun, check, rows, files, holders.isEmpty(), holders, List.copyOf(warnings));
  }
}
