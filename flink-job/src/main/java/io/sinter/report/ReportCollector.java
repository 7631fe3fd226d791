package io.sinter.report;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.plan.Plan;
import io.sinter.report.ReportData.Budget;
import io.sinter.report.ReportData.Commit;
import io.sinter.report.ReportData.Day;
import io.sinter.report.ReportData.Inventory;
import io.sinter.report.ReportData.Point;
import io.sinter.report.ReportData.Reading;
import io.sinter.report.ReportData.Score;
import io.sinter.schedule.ControlProperties;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.status.TableHealth;
import io.sinter.snapshot.PublicationGap;
import io.sinter.snapshot.Receipt;
import io.sinter.text.Figures;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the evidence from one version of a table's metadata, and writes nothing. A report is
 * wanted most when something is broken, so a part that cannot be read leaves the others standing.
 */
@Internal
public final class ReportCollector {
  public static final String DEFAULT_SCAN = "256MB";

  private static final int MAX_COMMITS = 200;
  private static final int MAX_POINTS = 1000;
  private static final int MAX_DAYS = 14;

  /**
   * How much reading of rows is wanted.
   *
   * @param maxBytes a snapshot whose scan would read more is not scanned
   * @param timedRuns how many more scans of each snapshot to time
   */
  public record Scans(long maxBytes, int timedRuns) {}

  private final TableHandle handle;
  private final TableHealth health;
  private final TableView table;
  private final TablePolicy policy;
  private final StageServices services;
  private final Instant now;
  private final List<String> alerts = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** The branch's retained snapshots, and Sinter's among them, newest first. */
  private final List<Snapshot> ancestors = new ArrayList<>();

  private final List<Snapshot> ours;

  private ReportCollector(TableHandle handle, JobSettings settings, StageServices services) {
    this.handle = handle;
    this.health = TableHealth.of(handle, settings, services);
    PlanSession.Draft draft = health.draft();
    this.table = draft == null ? handle.refresh() : draft.tableState().table();
    this.policy = settings.resolve(table);
    this.services = services;
    this.now = services.clock().instant();
    Snapshot head = table.head(policy.branch());
    if (head != null) {
      SnapshotUtil.ancestorsOf(head.snapshotId(), table.metadata()::snapshot)
          .forEach(ancestors::add);
    }
    List<Snapshot> all = ancestors.stream().filter(each -> Receipt.of(each).isPresent()).toList();
    ours = all.subList(0, Math.min(MAX_COMMITS, all.size()));
    if (all.size() > ours.size()) {
      notes.add("Only the newest %d of %d commits are shown.".formatted(ours.size(), all.size()));
    }
  }

  public static ReportData collect(
      TableHandle table, JobSettings settings, StageServices services, Scans scans) {
    return new ReportCollector(table, settings, services).collect(scans);
  }

  private ReportData collect(Scans scans) {
    PlanSession.Draft draft = health.draft();
    Plan plan = draft == null ? Plan.EMPTY : draft.plan();
    alerts.addAll(draft == null ? policy.mistakes() : draft.warnings());
    Optional.ofNullable(draft)
        .map(PlanSession.Draft::whySetAside)
        .ifPresent(left -> alerts.add(left.message()));
    ControlProperties.requests(table.properties())
        .forEach(each -> notes.add("Request %s is pending: %s".formatted(each.id(), each.text())));
    health.publicationGap().ifPresent(gap -> notes.add(gap.describe(now) + "."));
    Instant since = health.since();
    Snapshot head = ancestors.isEmpty() ? null : ancestors.get(0);
    Snapshot first =
        ours.stream().map(this::parent).filter(Objects::nonNull).reduce((a, b) -> b).orElse(null);
    List<Reading> readings = readings(head, first, scans);
    return new ReportData(
        table.name().text(),
        policy.branch(),
        table.isDelta() ? 0 : table.metadata().formatVersion(),
        now.toEpochMilli(),
        health.state().label(),
        health.reason(),
        since == null ? null : since.toEpochMilli(),
        alerts,
        notes,
        ControlProperties.lastRequest(table.properties()).orElse(null),
        inventory(first),
        inventory(head),
        history(),
        plan.partitions().stream().map(ReportCollector::score).toList(),
        plan.deferred().stream()
            .map(each -> Figures.partition(each.partition()) + ": " + each.detail())
            .toList(),
        budget(),
        ours.stream().map(ReportCollector::commit).toList(),
        readings,
        new RetainedFiles(table, now, services.manifests(), this::noteFailure, notes::add)
            .measure(head, ours));
  }

  private static Score score(Plan.Choice choice) {
    return new Score(
        choice.partition(),
        choice.score(),
        choice.reads(),
        choice.readCostNow(),
        choice.chosen().readCostAfter(),
        choice.chosen().workBytes());
  }

  private @Nullable Inventory inventory(@Nullable Snapshot snapshot) {
    try {
      return snapshot == null
          ? null
          : PartitionFileCounts.of(table, snapshot, services.manifests());
    } catch (RuntimeException e) {
      noteFailure(Objects.requireNonNull(snapshot), e);
      return null;
    }
  }

  private List<Point> history() {
    List<Point> points = new ArrayList<>();
    for (Snapshot snapshot : ancestors.subList(0, Math.min(MAX_POINTS, ancestors.size()))) {
      // Totals are optional, and some writers leave them out.
      if (snapshot.summary() != null
          && snapshot.summary().containsKey(SnapshotSummary.TOTAL_DATA_FILES_PROP)) {
        points.add(
            new Point(
                snapshot.sequenceNumber(),
                snapshot.timestampMillis(),
                total(snapshot, SnapshotSummary.TOTAL_DATA_FILES_PROP),
                total(snapshot, SnapshotSummary.TOTAL_DELETE_FILES_PROP),
                Receipt.of(snapshot).isPresent()));
      }
    }
    Collections.reverse(points);
    return points;
  }

  /** The budget is the table's, so the receipts of every branch count. */
  private Budget budget() {
    LocalDate today = LocalDate.ofInstant(now, ZoneOffset.UTC);
    TreeMap<LocalDate, Long> days = new TreeMap<>(Map.of(today, 0L));
    table.metadata().snapshots().stream()
        .flatMap(snapshot -> Receipt.of(snapshot).stream())
        .map(Receipt::spent)
        .filter(spent -> spent.bytes() > 0)
        .forEach(spent -> days.merge(spent.day(), spent.bytes(), Math::max));
    return new Budget(
        policy.dailyBudget().isPresent() ? policy.dailyBudget().getAsLong() : null,
        days.getOrDefault(today, 0L),
        days.entrySet().stream()
            .skip(Math.max(0, days.size() - MAX_DAYS))
            .map(day -> new Day(day.getKey().toString(), day.getValue()))
            .toList());
  }

  private static Commit commit(Snapshot snapshot) {
    Receipt receipt = Receipt.of(snapshot).orElseThrow();
    return new Commit(
        snapshot.snapshotId(),
        snapshot.sequenceNumber(),
        snapshot.timestampMillis(),
        receipt.strategy(),
        receipt.sourceSequenceNumber(),
        receipt.partition(),
        receipt.score(),
        receipt.trace(),
        receipt.rebasedRows(),
        receipt.rows(),
        receipt.deadRows(),
        receipt.digest(),
        receipt.bytesRead(),
        receipt.bytesWritten(),
        total(snapshot, SnapshotSummary.DELETED_FILES_PROP),
        total(snapshot, SnapshotSummary.ADDED_FILES_PROP),
        total(snapshot, SnapshotSummary.REMOVED_DELETE_FILES_PROP),
        total(snapshot, SnapshotSummary.ADDED_DELETE_FILES_PROP));
  }

  private static long total(Snapshot snapshot, String key) {
    return NumberUtils.toLong(snapshot.summary().get(key));
  }

  /** The head, both sides of Sinter's last run, the "before" snapshot and the newest tag. */
  private List<Reading> readings(@Nullable Snapshot head, @Nullable Snapshot first, Scans scans) {
    Map<Snapshot, List<String>> wanted = new LinkedHashMap<>();
    want(wanted, head, Reading.CURRENT);
    Snapshot beforeLast = ours.isEmpty() ? null : beforeRun(ours.get(0));
    if (beforeLast != null) {
      want(wanted, ours.get(0), Reading.AFTER_RUN);
      want(wanted, beforeLast, Reading.BEFORE_RUN);
    }
    want(wanted, Objects.equals(first, beforeLast) ? null : first, "before the first commit");
    health.publicationGap().ifPresent(gap -> wantPublished(wanted, gap));
    table.metadata().refs().entrySet().stream()
        .filter(ref -> ref.getValue().isTag())
        .map(ref -> Map.entry(ref.getKey(), table.metadata().snapshot(ref.getValue().snapshotId())))
        .max(Comparator.comparingLong(tag -> tag.getValue().timestampMillis()))
        .ifPresent(tag -> want(wanted, tag.getValue(), "tag " + tag.getKey()));
    List<Reading> readings = new ArrayList<>();
    wanted.forEach((snapshot, roles) -> readings.add(read(snapshot, roles, scans)));
    if (RowComparison.of(readings) == RowComparison.DIFFERENT) {
      alerts.add(
          0,
          "Iceberg's reader returns different rows before and after Sinter's last run. Pause the"
              + " table and keep its snapshots.");
    }
    return readings;
  }

  private void wantPublished(Map<Snapshot, List<String>> wanted, PublicationGap gap) {
    want(wanted, gap.parent(), "branch " + gap.target());
    gap.published()
        .map(receipt -> table.metadata().snapshot(receipt.sourceSnapshotId()))
        .ifPresent(source -> want(wanted, source, "source of branch " + gap.target()));
  }

  /** A run is commits with nobody else's between them. Its last may only have dropped deletes. */
  private @Nullable Snapshot beforeRun(Snapshot last) {
    Snapshot before = parent(last);
    while (before != null && Receipt.of(before).isPresent() && parent(before) != null) {
      before = parent(before);
    }
    return before;
  }

  private static void want(
      Map<Snapshot, List<String>> wanted, @Nullable Snapshot snapshot, String role) {
    if (snapshot != null) {
      wanted.computeIfAbsent(snapshot, key -> new ArrayList<>()).add(role);
    }
  }

  private Reading read(Snapshot snapshot, List<String> roles, Scans scans) {
    try {
      return new GenericScan(table, snapshot).read(roles, scans);
    } catch (Throwable e) {
      String why = "Iceberg's reader failed: " + describe(e);
      alerts.add("Snapshot " + snapshot.snapshotId() + ": " + why);
      return new Reading(snapshot.snapshotId(), snapshot.sequenceNumber(), roles, null, null, why);
    }
  }

  private @Nullable Snapshot parent(Snapshot snapshot) {
    return snapshot.parentId() == null ? null : table.metadata().snapshot(snapshot.parentId());
  }

  private void noteFailure(Snapshot snapshot, RuntimeException failure) {
    String note =
        "Cannot list the files of snapshot " + snapshot.snapshotId() + ": " + describe(failure);
    if (!notes.contains(note)) {
      notes.add(note);
    }
  }

  private String describe(Throwable failure) {
    return handle.redact(Problem.of(failure)).message();
  }
}
