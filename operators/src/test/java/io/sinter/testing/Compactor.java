package io.sinter.testing;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.commit.Committer;
import io.sinter.io.IoParallelism;
import io.sinter.options.JobSettings;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Outcome;
import io.sinter.task.PlanHeader;
import io.sinter.task.Task;
import io.sinter.traffic.ReadTraffic;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;

/** One {@code compact} command without Flink, which a test can stop between stages and fail. */
public final class Compactor {
  private static final CatalogTables BY_PATH = new CatalogTables(new CatalogConfig(Map.of()));
  private static final HookedOperations.Hook HONEST = (updated, swap) -> swap.run();

  private final CatalogTables tables;
  private final TableHandle handle;
  private final JobSettings settings;
  private final StageServices services =
      new StageServices(
          new ManifestCache(IoParallelism.NONE),
          new ReadTraffic(),
          InstantSource.system(),
          Backoff.NONE);
  private final Set<String> created = ConcurrentHashMap.newKeySet();
  private volatile HookedIO.Hook storage = (access, location) -> {};
  private volatile HookedOperations.Hook commits = HONEST;
  private int slots = 1;
  private CompactionRequest request = CompactionRequest.COMPACT;

  /** For a path-based table. Options are written as {@code key=value}. */
  public Compactor(TestTable table, String... options) {
    this(BY_PATH, table.name(), options);
  }

  public Compactor(CatalogTables tables, TableName name, String... options) {
    this(tables, name, null, options);
  }

  /** For a Delta table, whose hooks are in its store. */
  public Compactor(TableHandle handle, String... options) {
    this(BY_PATH, handle.name(), handle, options);
  }

  private Compactor(CatalogTables tables, TableName name, TableHandle given, String[] options) {
    this.tables = tables;
    this.handle =
        given == null ? new TableHandle(name, () -> hooked(tables.load(name).operations())) : given;
    this.settings =
        new JobSettings(
            Map.of(),
            Arrays.stream(options)
                .map(option -> option.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }

  private TableOperations hooked(TableOperations real) {
    HookedIO.Hook watched =
        new HookedIO.Hook() {
          @Override
          public void before(HookedIO.Access access, String location) {
            if (access == HookedIO.Access.CREATE) {
              created.add(location);
            }
            storage.before(access, location);
          }

          @Override
          public String redirect(String location) {
            return storage.redirect(location);
          }
        };
    return new HookedOperations(real, watched, (updated, swap) -> commits.commit(updated, swap));
  }

  /** Does what a request such as {@code purge} asks, instead of compacting. */
  public Compactor asked(String text) {
    request = CompactionRequest.parse(text);
    return this;
  }

  /** Makes its first plan for so many workers. */
  public Compactor withSlots(int count) {
    slots = count;
    return this;
  }

  public void onStorage(HookedIO.Hook hook) {
    storage = hook;
  }

  public void onCommit(HookedOperations.Hook hook) {
    commits = hook;
  }

  public void onNextCommit(HookedOperations.Hook hook) {
    commits =
        (updated, swap) -> {
          commits = HONEST;
          hook.commit(updated, swap);
        };
  }

  /** Lets a neighbour in after Sinter has validated, and just before its commit arrives. */
  public void beforeNextCommit(Runnable neighbour) {
    onNextCommit(
        (updated, swap) -> {
          neighbour.run();
          swap.run();
        });
  }

  /** Plans, works and commits until nothing is left to do. */
  public Outcome run() {
    OnePassDriver.Report report = InThreadStages.runRequest(handle, settings, request, services);
    return report.problem() == null || report.outcome().problem() != null
        ? report.outcome()
        : report.outcome().plus(Outcome.failed(report.problem()));
  }

  /** The first plan, with none of its work done. */
  public Work plan() {
    OnePassDriver driver = new OnePassDriver(handle, settings, request, services, slots);
    List<Task> tasks = driver.decide().tasks();
    if (tasks.isEmpty()) {
      throw new AssertionError("Nothing was planned: " + driver.report());
    }
    return new Work(tasks);
  }

  /** The first plan, with its files written and verified. */
  public Work start() {
    return plan().run();
  }

  /** The files that it wrote, that are still there, and that no snapshot has added. */
  public Set<String> leftovers() {
    Table table = tables.load(handle.name());
    FileIO io = table.io();
    Set<String> left = new TreeSet<>(created);
    left.removeIf(location -> !io.newInputFile(location).exists());
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.summary().containsKey("sinter.token")
          || snapshot.summary().containsKey("sinter.operation")) {
        left.remove(snapshot.manifestListLocation());
        snapshot.allManifests(io).forEach(manifest -> left.remove(manifest.path()));
        snapshot.addedDataFiles(io).forEach(file -> left.remove(file.location()));
        snapshot.addedDeleteFiles(io).forEach(file -> left.remove(file.location()));
      }
    }
    return left;
  }

  /** One plan on its way to the table. */
  public final class Work {
    private final List<Task> tasks;
    private final Committer committer;

    private Work(List<Task> tasks) {
      this.tasks = tasks;
      this.committer =
          new Committer(
              handle, services.manifests(), tasks.get(0).plan(), services.clock(), Backoff.NONE);
    }

    public List<Task> tasks() {
      return tasks;
    }

    /** As if the plan had no other task. */
    public Work only(int index) {
      Task task = tasks.get(index);
      PlanHeader all = task.plan();
      PlanHeader one =
          new PlanHeader(
              all.id(),
              all.table(),
              all.tableUuid(),
              all.formatVersion(),
              all.snapshotId(),
              all.sequenceNumber(),
              1,
              all.lane(),
              all.policy(),
              all.spent(),
              all.stopsOnFailure(),
              all.publishes(),
              all.snapshotProperties());
      return new Work(
          List.of(
              new Task(
                  one,
                  0,
                  task.group(),
                  task.range(),
                  0,
                  1,
                  task.allowanceBytes(),
                  task.bytesPerSecond())));
    }

    public Work run() {
      tasks.forEach(
          task ->
              committer.add(
                  new RewriteWorker(handle, services.manifests(), task, 1, Backoff.NONE).run()));
      return this;
    }

    public Outcome commit() {
      committer.commitIfDue();
      return committer.outcome();
    }

    public Set<String> leftovers() {
      return Compactor.this.leftovers();
    }
  }
}
