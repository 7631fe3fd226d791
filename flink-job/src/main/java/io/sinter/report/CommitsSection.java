package io.sinter.report;

import static io.sinter.text.Figures.bytes;
import static io.sinter.text.Figures.count;
import static io.sinter.text.Figures.decimal;
import static io.sinter.text.Figures.time;
import static j2html.TagCreator.details;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.Commit;
import j2html.tags.DomContent;
import java.util.List;

/** Sinter's commits, with their conflicts and retries. */
final class CommitsSection {
  private CommitsSection() {}

  static DomContent of(ReportData reportData) {
    List<Commit> commits = reportData.commits();
    if (commits.isEmpty()) {
      return ReportPage.section(
          "commits", "Commits", "No retained snapshot on this branch has a receipt.");
    }
    String finding =
        "%s, with %s. %s deleted by others during a rewrite and carried over to its output."
            .formatted(
                count(commits.size(), "commit"),
                count(
                    commits.stream().mapToLong(each -> each.trace().size()).sum(),
                    "failed attempt"),
                count(commits.stream().mapToLong(Commit::rebasedRows).sum(), "row"));
    return ReportPage.section("commits", "Commits, conflicts and retries", finding)
        .with(
            new HtmlTable<Commit>()
                .code("Time, UTC", each -> time(each.timeMs()))
                .words("Work", each -> each.strategy().replace(",", ", "))
                .add("Attempts", "words", CommitsSection::attempts)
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
                Charts.top(
                    commits.stream().filter(each -> each.score() > 0).toList(),
                    CommitsSection::score)),
            details(
                summary("Receipts"),
                new HtmlTable<Commit>()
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
}
