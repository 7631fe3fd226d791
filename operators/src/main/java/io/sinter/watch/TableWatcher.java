package io.sinter.watch;

import io.sinter.Internal;
import io.sinter.catalog.CatalogCallPool;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.NamespaceProperties;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableListing;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.RESTCatalog;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Discovers tables and polls them. An idle table that the job keeps costs one catalog call a poll,
 * and so does each namespace. Any other is only checked: loaded now and then, and forgotten at
 * once.
 */
@Internal
public final class TableWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableWatcher.class);
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private static final int POLLS_PER_CHECK = 6;
  private static final int SNAPSHOTS_PER_POLL = 200;
  private static final Duration LONGEST_REST = Duration.ofMinutes(10);

  /** A check that takes longer is taken to hang, rather than to be filling the heap. */
  private static final Duration SLOW_CHECK = Duration.ofSeconds(15);

  /** Parsing 10,000 snapshots takes some 50 MB, and a table's size is not known beforehand. */
  private static final long HEAP_PER_CHECK = 512L << 20;

  /**
   * The version stands for all of the metadata, so that a change of properties is seen.
   *
   * @param rest how long until the next look
   */
  private record LastSeen(String version, boolean managed, Duration rest) {}

  private static final class Watched {
    private final TableName name;

    /** Null unless the table is kept, since a handle holds all of its metadata. */
    private @Nullable TableHandle handle;

    private @Nullable CompletableFuture<LastSeen> poll;
    private Instant polledAt = Instant.EPOCH;
    private LastSeen last = new LastSeen("", false, Duration.ZERO);
    private int timeouts;

    Watched(TableName name) {
      this.name = name;
    }

    boolean isDue(Instant now) {
      return poll == null && !now.isBefore(polledAt.plus(last.rest()));
    }
  }

  private final CatalogTables tables;
  private final JobSettings settings;
  private final InstantSource clock;
  private final List<TableName> names;
  private final Duration jobInterval;
  private final NamespaceProperties namespaces;
  private final CatalogCallPool catalogCalls = new CatalogCallPool("watch");
  private final CatalogCallPool checks = new CatalogCallPool("check");
  private final long maxChecks;
  private final Map<TableName, Watched> watched = new HashMap<>();
  private @Nullable CompletableFuture<List<TableListing>> listing;
  private Instant listedAt = Instant.EPOCH;
  private List<String> listingErrors = List.of();

  /** With no names it keeps the catalog's tables that have {@code sinter.enabled=true}. */
  public TableWatcher(
      CatalogTables tables, List<TableName> names, JobSettings settings, InstantSource clock) {
    this(tables, names, settings, clock, Runtime.getRuntime().maxMemory());
  }

  TableWatcher(
      CatalogTables tables,
      List<TableName> names,
      JobSettings settings,
      InstantSource clock,
      long heapBytes) {
    this.maxChecks = Math.max(2, heapBytes / HEAP_PER_CHECK);
    this.tables = tables;
    this.settings = settings;
    this.clock = clock;
    this.names = List.copyOf(names);
    this.jobInterval = settings.resolve(Map.of()).pollInterval();
    this.namespaces = new PolledNamespaces(tables::namespaceProperties, jobInterval, clock);
    names.stream().filter(name -> !name.isPattern()).forEach(this::watch);
  }

  /** Starts the calls that are due, and returns what the finished ones found. Never blocks. */
  public List<TableChange> tick() {
    Instant now = clock.instant();
    List<TableChange> seen = new ArrayList<>();
    discover(now, seen);
    watched.forEach((name, table) -> collect(name, table, now, seen));
    long checking =
        watched.values().stream()
            .filter(each -> each.poll != null && !isKept(each))
            .filter(each -> now.isBefore(each.polledAt.plus(SLOW_CHECK)))
            .count();
    List<Watched> due =
        watched.values().stream()
            .filter(each -> each.isDue(now))
            .sorted(Comparator.comparing(each -> each.polledAt))
            .toList();
    for (Watched table : due) {
      if (isKept(table) && catalogCalls.hasRoom()) {
        start(table, catalogCalls, now);
      } else if (!isKept(table) && checking < maxChecks && checks.hasRoom()) {
        start(table, checks, now);
        checking++;
      }
    }
    return seen;
  }

  private boolean isKept(Watched table) {
    return table.last.managed() || !names.isEmpty();
  }

  private void start(Watched table, CatalogCallPool pool, Instant now) {
    TableHandle handle = table.handle == null ? tables.handle(table.name) : table.handle;
    LastSeen last = table.last;
    table.handle = handle;
    table.polledAt = now;
    table.poll = pool.start(() -> poll(handle, last));
  }

  private void discover(Instant now, List<TableChange> seen) {
    CompletableFuture<List<TableListing>> current = listing;
    if (current != null && (current.isDone() || now.isAfter(listedAt.plus(TIMEOUT)))) {
      listing = null;
      try {
        current.completeExceptionally(
            new SinterException(
                Code.CATALOG_UNREACHABLE, "No answer in " + TIMEOUT.toSeconds() + " s"));
        List<TableListing> found = current.join();
        update(found, seen);
        warn(found.stream().flatMap(each -> each.warnings().stream()).distinct().toList());
      } catch (RuntimeException e) {
        warn(List.of("Cannot list tables: " + tables.config().describe(e).message()));
      }
    }
    boolean hasPatterns = names.isEmpty() || names.stream().anyMatch(TableName::isPattern);
    if (hasPatterns && listing == null && !now.isBefore(listedAt.plus(jobInterval))) {
      listedAt = now;
      listing = catalogCalls.start(this::list);
    }
  }

  private void warn(List<String> errors) {
    errors.stream()
        .filter(error -> !listingErrors.contains(error))
        .forEach(error -> LOG.warn("{}. Carrying on with the tables that are known", error));
    listingErrors = errors;
  }

  private List<TableListing> list() {
    List<TableName> patterns = names.isEmpty() ? List.of(new TableName("*")) : names;
    return patterns.stream().map(tables::list).toList();
  }

  private void update(List<TableListing> found, List<TableChange> seen) {
    for (TableName name : List.copyOf(watched.keySet())) {
      if (found.stream().noneMatch(each -> each.mayInclude(name))) {
        watched.remove(name);
        seen.add(new TableChange(name, false));
      }
    }
    found.forEach(each -> each.tables().forEach(this::watch));
  }

  private void watch(TableName name) {
    watched.computeIfAbsent(name, Watched::new);
  }

  private void collect(TableName name, Watched table, Instant now, List<TableChange> seen) {
    CompletableFuture<LastSeen> poll = table.poll;
    if (poll == null) {
      return;
    }
    if (poll.isDone()) {
      LastSeen current = poll.join();
      if (!current.version().equals(table.last.version())
          && (current.managed() || table.last.managed())) {
        seen.add(new TableChange(name, current.managed()));
      }
      table.last = current;
      table.handle = current.managed() ? table.handle : null;
      table.poll = null;
      table.timeouts = 0;
    } else if (now.isAfter(
        table.polledAt.plus(TIMEOUT.multipliedBy(1L << Math.min(table.timeouts, 10))))) {
      // The stuck call keeps its thread and its handle, so the waits double.
      LOG.warn("{}: the catalog or the store has not answered since {}", name, table.polledAt);
      table.handle = null;
      table.poll = null;
      table.timeouts++;
    }
  }

  private LastSeen poll(TableHandle handle, LastSeen last) {
    try {
      TableView view = handle.refresh().with(namespaces.remembered());
      String version = version(view.metadata()) + " " + view.namespaceProperties().hashCode();
      return version.equals(last.version()) ? last : lastSeen(version, view);
    } catch (Throwable e) {
      // The table's driver meets the same failure and reports it, unless the table was just
      // dropped.
      Code code = tables.config().describe(e).code();
      boolean managed =
          code == Code.TABLE_NOT_FOUND
              ? names.contains(handle.name())
              : last.managed() || !names.isEmpty();
      if (!managed && code != Code.TABLE_NOT_FOUND && !last.version().equals(code.label())) {
        LOG.warn("{}: {}", handle.name(), tables.config().describe(e).message());
      }
      // One failure must not keep a table waiting that may turn out to be the job's.
      boolean rests = !managed && names.isEmpty() && last.version().equals(code.label());
      return new LastSeen(code.label(), managed, rests ? rest(jobInterval, 0) : jobInterval);
    }
  }

  /**
   * Reads no snapshot, which would fetch them all, nor the time of the last update, which a REST
   * catalog may set as it leaves the old snapshots out. Nor need one name a metadata file.
   */
  private static String version(TableMetadata metadata) {
    int content = Objects.hash(metadata.refs(), metadata.properties(), metadata.currentSchemaId());
    return metadata.uuid() + " " + metadata.metadataFileLocation() + " " + content;
  }

  private LastSeen lastSeen(String version, TableView table) {
    TablePolicy policy = settings.resolve(table);
    // A driver also serves a table that is switched off, or whose switch is misspelt, to say so.
    boolean managed = !names.isEmpty() || policy.enabled().isPresent() || policy.heldByMistake();
    Duration interval = policy.pollInterval();
    return new LastSeen(version, managed, managed ? interval : rest(interval, history(table)));
  }

  /** To count a REST table's snapshots would fetch them, so its log stands in for them. */
  private int history(TableView table) {
    return tables.catalog() instanceof RESTCatalog
        ? table.metadata().snapshotLog().size()
        : table.metadata().snapshots().size();
  }

  /** The time between two checks, which grows with what a check costs. */
  static Duration rest(Duration pollInterval, int snapshots) {
    Duration rest = pollInterval.multipliedBy(POLLS_PER_CHECK + snapshots / SNAPSHOTS_PER_POLL);
    return ObjectUtils.max(pollInterval, ObjectUtils.min(rest, LONGEST_REST));
  }

  @Override
  public void close() {
    catalogCalls.close();
    checks.close();
  }
}
