package io.sinter.demo;

import com.google.errorprone.annotations.FormatMethod;
import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.commit.Committer;
import io.sinter.demo.OrderBook.Answer;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.report.ReportCollector;
import io.sinter.report.ReportData;
import io.sinter.report.ReportPage;
import io.sinter.rewrite.RewriteWorker;
import io.sinter.rewrite.Rewriter;
import io.sinter.schedule.OnePassDriver;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.FileGroup;
import io.sinter.task.Outcome;
import io.sinter.task.Task;
import io.sinter.text.Figures;
import io.sinter.verify.Gate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.SnapshotRef;

/**
 * One compaction, told step by step. It runs the job's stages on one thread, so that other writers
 * can commit at the worst moments, and it stops if any step does not go as it is told.
 */
@Internal
public final class OrdersDemo {
  public static final TableName TABLE = new TableName("demo.orders");
  static final String TAG = "audit";
  private static final String HOT_PARTITION = "region_id=" + OrderBook.HOT_REGION;
  private static final long FIRST = 47;
  private static final long LAST_DELETED = 119;
  private static final long LAST = 516;
  private static final long LATE_ORDER = 517;
  private static final long LATE_DELETE = 207;
  private static final int LOADS = 5;
  private static final int TIMED_SCANS = 5;
  private static final StageServices SERVICES = StageServices.SHARED;

  // Pinned, so that no code under show computes them: 25 x (120 + ... + 516), then + 517 - 207.
  private static final Answer AT_TAG = new Answer(range(LAST_DELETED + 1, LAST), 3_156_150);
  private static final Answer AT_END =
      new Answer(
          range(LAST_DELETED + 1, LATE_ORDER).stream().filter(n -> n != LATE_DELETE).toList(),
          3_163_900);

  private static final String TRAFFIC =
      """
      table,where,reads
      demo.orders,region_id = 7,900
      demo.orders,"region_id IN (8, 9)",40
      demo.orders,,10
      """;

  /**
   * How the demo went. {@code --json} prints this, so the names are a published format.
   *
   * @param planned the partitions of the first plan, in its order
   * @param rejection the gate's reason for refusing the faulty candidate
   */
  public record Result(
      List<String> planned,
      String rejection,
      long rows,
      long total,
      long rowsAtTag,
      long totalAtTag,
      String report,
      ReportData evidence) {}

  private final CatalogTables tables;
  private final Consumer<String> narrator;
  private final OrderBook book;
  private int step;

  private OrdersDemo(CatalogTables tables, Path traffic, Consumer<String> narrator) {
    this.tables = tables;
    this.narrator = narrator;
    Map<String, String> properties =
        Map.of(
            "format-version", "2",
            "sinter.daily-budget", "768MB",
            "sinter.read-traffic", traffic.toAbsolutePath().toString());
    this.book =
        new OrderBook(
            tables
                .catalog()
                .createTable(TABLE.identifier(), OrderBook.SCHEMA, OrderBook.SPEC, properties));
  }

  /** Plays the demo in an empty catalog. The traffic file goes into the directory. */
  public static Result play(
      CatalogTables tables, Path directory, Path report, Consumer<String> narrator) {
    try {
      Path traffic = Files.writeString(directory.resolve("reads.csv"), TRAFFIC);
      return new OrdersDemo(tables, traffic, narrator).play(report);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Result play(Path report) {
    load();
    DeleteFile firstDelete = deleteInBatches();
    OnePassDriver driver =
        new OnePassDriver(
            tables.handle(TABLE), JobSettings.NONE, CompactionRequest.COMPACT, SERVICES, 1);
    List<Task> tasks = driver.decide().tasks();
    explain(tasks);
    String rejection = offerFaultyCandidate(tasks.get(0), firstDelete);
    driver.settle(tasks, rewriteBesideWriters(tasks));
    check(driver.decide().tasks().isEmpty(), "one plan was not enough");

    Answer head = book.query(SnapshotRef.MAIN_BRANCH);
    Answer tag = book.query(TAG);
    check(head.equals(AT_END) && tag.equals(AT_TAG), "the rows are not those of the oracle");
    tell("Iceberg's own reader agrees with the oracle on every key.");
    say("Now: %s. Order %d is there, and %d is not.", describe(head), LATE_ORDER, LATE_DELETE);
    say("Tag '%s': %s, as before.", TAG, describe(tag));

    ReportData reportData = report(report);
    return new Result(
        tasks.stream().map(task -> task.group().partition()).toList(),
        rejection,
        head.orders().size(),
        head.total(),
        tag.orders().size(),
        tag.total(),
        report.toAbsolutePath().toString(),
        reportData);
  }

  private void load() {
    List<Long> orders = range(FIRST, LAST);
    int size = orders.size() / LOADS;
    for (int load = 0; load < LOADS; load++) {
      book.add(orders.subList(load * size, (load + 1) * size));
    }
    tell("Orders %d to %d go into three partitions of %s.", FIRST, LAST, TABLE);
    say("Each amount is the order's number times 25.");
  }

  /** Returns the delete of the first order, which is alone in its batch. */
  private DeleteFile deleteInBatches() {
    List<DeleteFile> files = new ArrayList<>();
    for (int region : List.of(OrderBook.HOT_REGION, 8, 9)) {
      List<Long> toDelete =
          range(FIRST, LAST_DELETED).stream().filter(n -> OrderBook.region(n) == region).toList();
      int start = 0;
      while (start < toDelete.size()) {
        int size = region == OrderBook.HOT_REGION ? 1 + files.size() % 3 : 10;
        List<Long> batch = toDelete.subList(start, Math.min(toDelete.size(), start + size));
        files.add(files.size() % 2 == 0 ? book.deleteByKey(batch) : book.deleteByPosition(batch));
        start += size;
      }
    }
    book.tag(TAG);
    Answer left = book.query(TAG);
    check(left.equals(AT_TAG), "the deletes left other rows than the oracle has");
    tell(
        "Orders %d to %d are deleted in %d batches, by key and by position.",
        FIRST, LAST_DELETED, files.size());
    say("That leaves %s. The snapshot is tagged '%s'.", describe(left), TAG);
    return files.get(0);
  }

  private void explain(List<Task> tasks) {
    check(
        !tasks.isEmpty() && tasks.get(0).group().partition().equals(HOT_PARTITION),
        HOT_PARTITION + " was not planned first");
    TableView table = tables.handle(TABLE).refresh();
    LiveFiles files =
        LiveFiles.at(table, table.head(SnapshotRef.MAIN_BRANCH), SERVICES.manifests());
    tell(
        "%s is not the largest, but has most deletes and most reads. It is planned first.",
        HOT_PARTITION);
    long expected = 0;
    for (Task task : tasks) {
      FileGroup group = task.group();
      expected += group.expectedBytes();
      say(
          "%s  %3d rows in %d files  %2d delete files  score %s",
          group.partition(),
          files.data(group.files()).stream().mapToLong(file -> file.recordCount()).sum(),
          group.files().size(),
          files.deletesFor(files.data(group.files())).size(),
          Figures.decimal(group.score()));
    }
    say(
        "The plan expects to write at most %s of the daily budget of %s.",
        Figures.bytes(expected),
        Figures.bytes(tasks.get(0).plan().policy().dailyBudget().orElseThrow()));
  }

  /** Has the real rewriter work from a list of files that lacks one delete. */
  private String offerFaultyCandidate(Task task, DeleteFile omitted) {
    TableHandle handle = tables.handle(TABLE);
    TableView table = handle.refresh();
    ManifestCache.Entries all =
        SERVICES.manifests().read(table, table.metadata().snapshot(task.plan().snapshotId()));
    List<DeleteFile> others =
        all.deletes().stream().filter(file -> !file.location().equals(omitted.location())).toList();
    LiveFiles faulty = new LiveFiles(table.metadata().specsById(), all.data(), others);
    long memory = task.plan().policy().keyMemoryBytes(1);
    Candidate candidate = Rewriter.run(table, faulty, task, memory);
    try {
      Gate.check(table, all, task, candidate, memory);
    } catch (SinterException refusal) {
      if (refusal.code() != Code.GATE_REJECTED) {
        throw refusal;
      }
      String reason = String.valueOf(refusal.getMessage());
      tell(
          "A rewrite that omits the delete of order %d is offered to the gate, which rejects it.",
          FIRST);
      say("%s", reason);
      return reason;
    } finally {
      handle.discard(candidate.locations());
    }
    throw failure("the gate passed a candidate that omits a delete");
  }

  private Outcome rewriteBesideWriters(List<Task> tasks) {
    RacingOperations operations =
        new RacingOperations(tables.load(TABLE).operations(), () -> book.add(List.of(LATE_ORDER)));
    Committer committer =
        new Committer(
            new TableHandle(TABLE, () -> operations),
            SERVICES.manifests(),
            tasks.get(0).plan(),
            SERVICES.clock(),
            SERVICES.backoff());
    for (Task task : tasks) {
      committer.add(
          new RewriteWorker(tables.handle(TABLE), SERVICES.manifests(), task, 1, Backoff.NONE)
              .run());
      if (task.index() == 0) {
        book.deleteByPosition(List.of(LATE_DELETE));
      }
    }
    committer.commitIfDue();
    Outcome outcome = committer.outcome();
    if (outcome.problem() != null) {
      throw outcome.problem().toException();
    }
    check(outcome.rebasedRows() == 1 && outcome.conflicts() == 1, "the race was not run");
    tell("While %s is being rewritten, two others commit to it.", HOT_PARTITION);
    say(
        "One deletes order %d by its position in a file that is about to be replaced.",
        LATE_DELETE);
    say("One adds order %d just ahead of Sinter's commit, which loses the race.", LATE_ORDER);
    say(
        "Sinter moves that delete to the new file and commits again: %d data files become %d.",
        outcome.files().dataRemoved(), outcome.files().dataAdded());
    return outcome;
  }

  private ReportData report(Path file) {
    TableHandle table = tables.handle(TABLE);
    ReportData reportData =
        ReportCollector.collect(
            table,
            JobSettings.NONE,
            SERVICES,
            new ReportCollector.Scans(Long.MAX_VALUE, TIMED_SCANS));
    ReportData.Retained retained = reportData.retained();
    TableView view = table.refresh();
    check(
        retained.files() > 0
            && retained.largest().stream()
                .allMatch(old -> view.io().newInputFile(old.location()).exists()),
        "an old file is gone");
    ReportPage.write(reportData, file);
    tell("The old files are retained, not deleted.");
    say(
        "%d files, %s, stay on disk until the snapshots that hold them expire.",
        retained.files(), Figures.bytes(retained.bytes()));
    say("The report is %s", file.toAbsolutePath());
    return reportData;
  }

  private static String describe(Answer answer) {
    return String.format(
        Locale.ROOT,
        "%d rows that total %,d, with %d duplicates",
        answer.orders().size(),
        answer.total(),
        answer.duplicates());
  }

  private static List<Long> range(long first, long last) {
    return LongStream.rangeClosed(first, last).boxed().toList();
  }

  @FormatMethod
  private void tell(String format, Object... values) {
    if (step++ > 0) {
      narrator.accept("");
    }
    narrator.accept(step + ". " + String.format(Locale.ROOT, format, values));
  }

  @FormatMethod
  private void say(String format, Object... values) {
    narrator.accept("   " + String.format(Locale.ROOT, format, values));
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw failure(otherwise);
    }
  }

  private static SinterException failure(String what) {
    return new SinterException(Code.FAILED, "Cannot finish the demo: " + what);
  }
}
