package io.sinter.report;

import static io.sinter.report.Figures.bytes;
import static io.sinter.report.Figures.count;
import static io.sinter.report.Figures.decimal;
import static io.sinter.report.Figures.partition;
import static io.sinter.report.Figures.time;
import static j2html.TagCreator.details;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;

import io.sinter.report.Charts.Bar;
import io.sinter.report.Evidence.Budget;
import io.sinter.report.Evidence.Commit;
import io.sinter.report.Evidence.Counts;
import io.sinter.report.Evidence.HeldFile;
import io.sinter.report.Evidence.Holder;
import io.sinter.report.Evidence.Inventory;
import io.sinter.report.Evidence.Reading;
import io.sinter.report.Evidence.Retained;
import io.sinter.report.Evidence.ScanTime;
import io.sinter.report.Evidence.Score;
import j2html.tags.DomContent;
import j2html.tags.specialized.SectionTag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The detail of the page. Each section opens with its finding in a sentence. */
final class Sections {
  private static final int MAX_BARS = 10;

  private final Evidence evidence;

  Sections(Evidence evidence) {
    this.evidence = evidence;
  }

  DomContent due() {
    List<Score> scores = evidence.scores();
    SectionTag section =
        start(
            "due",
            "Due now",
            scores.isEmpty()
                ? "The next plan has no partition in it."
                : "The score is read cost saved per byte of work, times the partition's reads. The"
                    + " highest goes first. A read costs the bytes of each file, plus 4 MB for opening it.");
    if (!scores.isEmpty()) {
      section.with(
          Charts.bars(
              "Score of each partition that is due",
              top(
                  scores,
                  each ->
                      new Bar(
                          partition(each.partition()),
                          decimal(each.score()),
                          each.score(),
                          "data"))),
          new Grid<Score>()
              .words("Partition", each -> partition(each.partition()))
              .figure("Score", each -> decimal(each.score()))
              .figure("Read weight", each -> decimal(each.reads()))
              .figure(
                  "Read cost",
                  each -> bytes(each.readCostNow()) + " → " + bytes(each.readCostAfter()))
              .figure("Work", each -> bytes(each.workBytes()))
              .of(scores));
    }
    if (!evidence.deferred().isEmpty()) {
      section.with(new Grid<String>().words("Put off", why -> why).of(evidence.deferred()));
    }
    if (evidence.lastRequest() != null) {
      section.with(p("Last request: " + evidence.lastRequest()));
    }
    return section;
  }

  DomContent files() {
    Inventory before = evidence.before();
    Inventory now = evidence.now();
    if (now == null) {
      return start("files", "Files", "There is no snapshot whose files could be listed.");
    }
    String finding = "Now is snapshot " + now.snapshotId() + ", of " + time(now.timeMs()) + ".";
    List<Bar> bars = new ArrayList<>();
    if (before != null) {
      finding =
          "Before is snapshot %s, of %s, on which the oldest commit below was made. %s"
              .formatted(before.snapshotId(), time(before.timeMs()), finding);
      bars.add(bar("Before", before.total()));
    }
    bars.add(bar("Now", now.total()));
    SectionTag section =
        start("files", "Files", finding)
            .with(
                Charts.legend(
                    "data",
                    "data files",
                    "position",
                    "position deletes",
                    "equality",
                    "equality deletes"),
                Charts.bars("Live files by kind", bars),
                partitions(before, now));
    if (evidence.history().size() > 1) {
      section.with(
          h3("At each snapshot"),
          Charts.legend(
              "data", "data files", "position", "delete files", "sinter", "commit by Sinter"),
          Charts.history(evidence.history()));
    }
    return section;
  }

  private static Bar bar(String label, Counts counts) {
    return new Bar(
        label,
        count(counts.dataFiles() + counts.deleteFiles(), "file")
            + ", "
            + bytes(counts.dataBytes() + counts.deleteBytes()),
        List.of(
            new Charts.Part(counts.dataFiles(), "data"),
            new Charts.Part(counts.positionDeleteFiles(), "position"),
            new Charts.Part(counts.equalityDeleteFiles(), "equality")));
  }

  /** Those with most files on either side come first. */
  private static DomContent partitions(@Nullable Inventory before, Inventory now) {
    Map<String, Counts> was = byPartition(before);
    Map<String, Counts> is = byPartition(now);
    TreeSet<String> names = new TreeSet<>(was.keySet());
    names.addAll(is.keySet());
    ToLongFunction<String> files =
        name -> {
          Counts both =
              was.getOrDefault(name, Counts.NONE).plus(is.getOrDefault(name, Counts.NONE));
          return (long) both.dataFiles() + both.deleteFiles();
        };
    Function<Function<Counts, String>, Function<String, String>> change =
        figure ->
            name ->
                (before == null ? "" : figure.apply(was.getOrDefault(name, Counts.NONE)) + " → ")
                    + figure.apply(is.getOrDefault(name, Counts.NONE));
    return new Grid<String>()
        .words("Partition", Figures::partition)
        .figure("Data files", change.apply(each -> count(each.dataFiles())))
        .figure("Position deletes", change.apply(each -> count(each.positionDeleteFiles())))
        .figure("Equality deletes", change.apply(each -> count(each.equalityDeleteFiles())))
        .figure("Data size", change.apply(each -> bytes(each.dataBytes())))
        .of(names.stream().sorted(Comparator.comparingLong(files).reversed()).toList());
  }

  private static Map<String, Counts> byPartition(@Nullable Inventory inventory) {
    Map<String, Counts> counts = new HashMap<>();
    if (inventory != null) {
      inventory.partitions().forEach(part -> counts.put(part.partition(), part.counts()));
    }
    return counts;
  }

  DomContent budget() {
    Budget budget = evidence.budget();
    Long limit = budget.dailyBytes();
    List<Bar> bars = new ArrayList<>();
    for (Evidence.Day day : budget.days()) {
      long left = limit == null ? 0 : Math.max(0, limit - day.bytes());
      bars.add(
          new Bar(
              day.day(),
              bytes(day.bytes()) + (limit == null ? "" : " of " + bytes(limit)),
              List.of(
                  new Charts.Part((double) day.bytes(), "data"),
                  new Charts.Part((double) left, "spare"))));
    }
    String finding =
        limit == null
            ? "There is no daily-budget."
            : bytes(Math.max(0, limit - budget.spentTodayBytes())) + " is left until 00:00 UTC.";
    return start(
            "budget",
            "Budget",
            finding + " The bars are bytes written per UTC day, failed attempts included.")
        .with(Charts.bars("Bytes written per day", bars));
  }

  DomContent commits() {
    List<Commit> commits = evidence.commits();
    if (commits.isEmpty()) {
      return start("commits", "Commits", "No retained snapshot on this branch has a receipt.");
    }
    String finding =
        "%s, with %s. %s deleted by others during a rewrite and carried over to its output."
            .formatted(
                count(commits.size(), "commit"),
                count(
                    commits.stream().mapToLong(each -> each.trace().size()).sum(),
                    "failed attempt"),
                count(commits.stream().mapToLong(Commit::rebasedRows).sum(), "row"));
    return start("commits", "Commits, conflicts and retries", finding)
        .with(
            new Grid<Commit>()
                .code("Time, UTC", each -> time(each.timeMs()))
                .words("Work", each -> each.strategy().replace(",", ", "))
                .add("Attempts", "words", Sections::attempts)
                .figure("Rebased rows", each -> count(each.rebasedRows()))
                .figure(
                    "Data files",
                    each ->
                        "−" + count(each.dataFilesRemoved()) + " +" + count(each.dataFilesAdded()))
                .figure(
                    "Delete files",
                    each ->
                        "−"
                            + count(each.deleteFilesRemoved())
                            + " +"
                            + count(each.deleteFilesAdded()))
                .figure("Written", each -> bytes(each.bytesWritten()))
                .of(commits),
            h3("Highest score in each commit"),
            Charts.bars(
                "Highest score in each commit",
                top(commits.stream().filter(each -> each.score() > 0).toList(), Sections::score)),
            details(
                summary("Receipts"),
                new Grid<Commit>()
                    .code("Snapshot", Commit::snapshotId)
                    .figure(
                        "Sequence, planned → committed",
                        each -> each.sourceSequenceNumber() + " → " + each.sequenceNumber())
                    .figure("Live rows", each -> count(each.liveRows()))
                    .figure("Dead rows", each -> count(each.deadRows()))
                    .figure("Read", each -> bytes(each.bytesRead()))
                    .code("Gate's digest", Commit::gateDigest)
                    .of(commits)));
  }

  private static Bar score(Commit commit) {
    String label =
        time(commit.timeMs()).substring("yyyy-mm-dd ".length()) + " " + commit.partition();
    return new Bar(label, decimal(commit.score()), commit.score(), "data");
  }

  private static DomContent attempts(Commit commit) {
    return each(
        each(commit.trace(), why -> span(why).withClass("chip due")),
        span("committed").withClass("chip good"));
  }

  DomContent rows() {
    String finding =
        switch (Verdict.of(evidence.readings())) {
          case SAME -> "The same rows were read before and after Sinter's last run.";
          case DIFFERENT -> "Different rows were read before and after Sinter's last run.";
          case NOT_COMPARED ->
              "Sinter's last run could not be compared with the snapshot before it.";
        };
    SectionTag section =
        start(
            "rows",
            "Rows",
            finding + " Iceberg's own reader read each snapshot; the digest covers every column.");
    List<Bar> times = new ArrayList<>();
    for (Reading reading : evidence.readings()) {
      ScanTime time = reading.scanTime();
      if (time != null) {
        String figure = "%s ms (median %s)".formatted(decimal(time.p95Ms()), decimal(time.p50Ms()));
        times.add(
            new Bar(
                reading.roles().get(0) + " (" + time.runs() + "×)", figure, time.p95Ms(), "data"));
      }
    }
    if (evidence.readings().isEmpty()) {
      return section;
    }
    return section.with(
        new Grid<Reading>()
            .words("Read as", each -> String.join(", ", each.roles()))
            .code("Snapshot", Reading::snapshotId)
            .figure("Rows", each -> each.rows() == null ? "–" : count(each.rows().count()))
            .add(
                "Digest",
                "words",
                each ->
                    each.rows() == null
                        ? span("Not read: " + each.skipped())
                        : span(each.rows().digest()).withClass("code"))
            .of(evidence.readings()),
        times.isEmpty()
            ? p("Scan time was not measured. Add --time-scans.").withClass("quiet")
            : each(
                h3("Measured p95 of a whole scan, on one thread"),
                Charts.bars("p95 scan time", times)));
  }

  DomContent retained() {
    Retained retained = evidence.retained();
    if (retained.files() == 0) {
      return start(
          "retained", "Retained storage", "No older snapshot holds a file that has left the head.");
    }
    String finding =
        ("%s in %s left the head but is not deleted: the snapshots below still hold it, until they"
                + " expire. The commits above replaced %s of it.")
            .formatted(
                bytes(retained.bytes()),
                count(retained.files(), "file"),
                bytes(retained.bytesReplacedBySinter()));
    Inventory now = evidence.now();
    long live = now == null ? 0 : now.total().dataBytes() + now.total().deleteBytes();
    return start("retained", "Retained storage", finding)
        .with(
            Charts.bars(
                "Live and retained bytes",
                List.of(
                    new Bar("Live", bytes(live), (double) live, "data"),
                    new Bar(
                        "Retained", bytes(retained.bytes()), (double) retained.bytes(), "held"))),
            new Grid<Holder>()
                .code("Held by snapshot", Holder::snapshotId)
                .code("Time, UTC", each -> time(each.timeMs()))
                .words("Pinned by", each -> String.join(", ", each.refs()))
                .figure("Files", each -> count(each.files()))
                .figure("Size", each -> bytes(each.bytes()))
                .of(
                    retained.holders().stream()
                        .sorted(Comparator.comparing(each -> each.refs().isEmpty()))
                        .toList()),
            details(
                summary("The files, largest first"),
                new Grid<HeldFile>()
                    .add("File", "path", each -> span(each.location()))
                    .figure("Size", each -> bytes(each.bytes()))
                    .code(
                        "Replaced by", each -> each.replacedBy() == null ? "–" : each.replacedBy())
                    .words("Held by", Sections::holders)
                    .of(retained.largest())));
  }

  private static String holders(HeldFile file) {
    List<String> holders = new ArrayList<>(file.refs());
    holders.add(count(file.snapshots(), "snapshot") + " up to " + file.newestSnapshotId());
    return String.join(", ", holders);
  }

  private static <T> List<Bar> top(List<T> rows, Function<T, Bar> bar) {
    return rows.stream().limit(MAX_BARS).map(bar).toList();
  }

  private static SectionTag start(String id, String heading, String finding) {
    return section(h2(heading), p(finding)).withId(id);
  }
}
