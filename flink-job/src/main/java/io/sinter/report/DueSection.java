package io.sinter.report;

import static io.sinter.text.Figures.bytes;
import static io.sinter.text.Figures.decimal;
import static io.sinter.text.Figures.partition;
import static j2html.TagCreator.each;
import static j2html.TagCreator.p;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.Score;
import j2html.tags.DomContent;
import j2html.tags.specialized.SectionTag;
import java.util.List;

/** What the next plan would work on, and what it puts off. */
final class DueSection {
  private DueSection() {}

  static DomContent of(ReportData reportData) {
    List<Score> scores = reportData.scores();
    SectionTag section =
        ReportPage.section(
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
              Charts.top(
                  scores,
                  each ->
                      new Bar(
                          partition(each.partition()),
                          decimal(each.score()),
                          each.score(),
                          "data"))),
          new HtmlTable<Score>()
              .words("Partition", each -> partition(each.partition()))
              .figure("Score", each -> decimal(each.score()))
              .figure("Read weight", each -> decimal(each.reads()))
              .figure(
                  "Read cost",
                  each -> bytes(each.readCostNow()) + " → " + bytes(each.readCostAfter()))
              .figure("Work", each -> bytes(each.workBytes()))
              .of(scores));
    }
    if (!reportData.deferred().isEmpty()) {
      section.with(new HtmlTable<String>().words("Put off", why -> why).of(reportData.deferred()));
    }
    if (reportData.lastRequest() != null) {
      section.with(p("Last request: " + reportData.lastRequest()));
    }
    return section;
  }
}
