package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.TableSupportCheck;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** The table that an operation works on, with its cache, sources of time and workers. */
@Internal
public record UpkeepTarget(
    TableHandle table,
    ManifestCache manifests,
    InstantSource clock,
    Backoff backoff,
    Workers workers,
    JobSettings settings) {
  public UpkeepTarget(
      TableHandle table, ManifestCache manifests, InstantSource clock, Backoff backoff) {
    this(table, manifests, clock, backoff, Workers.IN_PROCESS, JobSettings.NONE);
  }

  public static UpkeepTarget of(TableHandle table) {
    return new UpkeepTarget(
        table, new ManifestCache(IoParallelism.DEFAULT), InstantSource.system(), Backoff.JITTERED);
  }

  /** Loads the table. If it is to be written, refuses one whose commits cannot be atomic. */
  public static UpkeepTarget open(
      CatalogTables tables, TableName name, boolean writes, Consumer<String> warnings) {
    TableHandle table = tables.handle(name);
    TableView view = table.refresh();
    if (writes) {
      table.checkAtomicCommits(view).ifPresent(warnings);
    }
    return of(table);
  }

  public UpkeepTarget with(Workers otherWorkers) {
    return new UpkeepTarget(table, manifests, clock, backoff, otherWorkers, settings);
  }

  /** With the options from outside the table. */
  public UpkeepTarget with(JobSettings outside) {
    return new UpkeepTarget(table, manifests, clock, backoff, workers, outside);
  }

  public TablePolicy policy(TableView view) {
    return settings.resolveUnsized(view);
  }

  /** The table with the branch that upkeep changes as its main one. Never commit it. */
  public TableView onItsBranch(TableView view) {
    return view.asMain(policy(view).upkeepBranch());
  }

  /** See {@link Workers#run}. */
  public <R> void run(
      TableView view, List<? extends UpkeepTask<R>> tasks, ObjIntConsumer<R> results) {
    workers.run(this, view, tasks, results);
  }

  public String name() {
    return table.name().text();
  }

  public IoParallelism ioParallelism() {
    return manifests.ioParallelism();
  }

  /** The table as it is now, unless its format is too new to know which files it refers to. */
  public TableView refresh() {
    TableView now = table.refresh();
    TableSupportCheck.checkFormatVersion(now);
    return now;
  }

  /** The table as it is now, unless it has been dropped and created anew since the earlier look. */
  public TableView refresh(TableView earlier) {
    TableView now = refresh();
    now.checkSameTable(earlier);
    return now;
  }

  /** Commits a change that adds no snapshot, to the same table as {@code first}. */
  public void commit(TableView first, MetadataCommit.Edit edit) {
    MetadataCommit.run(table, backoff, first, edit);
  }
}
