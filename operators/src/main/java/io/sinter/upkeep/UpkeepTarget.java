package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.delta.DeltaOperations;
import io.sinter.delta.LogCommit;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.PastVersion;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Snapshots;
import io.sinter.snapshot.TableSupportCheck;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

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
    // A Delta table's manifests exist only in this process.
    (view.isDelta() ? Workers.IN_PROCESS : workers).run(this, view, tasks, results);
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

  /**
   * Commits actions to a Delta table, which the author makes afresh for each version that it meets.
   * Returns the new version; null if there were no actions.
   */
  public @Nullable Long commitActions(TableView first, Function<DeltaVersion, LogCommit> author) {
    Map<String, Long> attempts = new HashMap<>();
    Function<TableView, Optional<Long>> landedIn =
        now ->
            now.metadata().snapshots().stream()
                .map(each -> attempts.get(Snapshots.summary(each).get(PastVersion.TXN_ID)))
                .filter(Objects::nonNull)
                .findAny();
    commit(
        first,
        new MetadataCommit.Edit() {
          @Override
          public @Nullable TableMetadata apply(TableView base) {
            LogCommit actions = author.apply(Objects.requireNonNull(base.delta()));
            if (actions.isEmpty()) {
              return null;
            }
            String txnId = UUID.randomUUID().toString();
            attempts.put(txnId, actions.version());
            return ((DeltaOperations) table.operations()).propose(actions, txnId);
          }

          @Override
          public boolean isIn(TableView now) {
            return landedIn.apply(now).isPresent();
          }
        });
    return landedIn.apply(refresh()).orElse(null);
  }

  /** Commits a change that adds no snapshot, to the same table as {@code first}. */
  public void commit(TableView first, MetadataCommit.Edit edit) {
    MetadataCommit.run(table, backoff, first, edit);
  }
}
