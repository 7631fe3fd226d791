package io.sinter.report;

import static io.sinter.text.Figures.count;
import static io.sinter.text.Figures.decimal;
import static io.sinter.text.Figures.time;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.Reading;
import io.sinter.report.ReportData.ScanTime;
import j2html.tags.DomContent;
import j2html.tags.specialized.SectionTag;
import java.util.ArrayList;
import java.util.List;

/** What Iceberg's own reader found in each snapshot, and how long it took. */
final class RowsSection {
  private RowsSection() {}

  static DomContent of(ReportData reportData) {
    String finding =
        switch (RowComparison.of(reportData.readings())) {
          case SAME -> "The same rows were read before and after Sinter's last run.";
          case DIFFERENT -> "Different rows were read before and after Sinter's last run.";
          case NOT_COMPARED ->
              "Sinter's last run could not be compared with the snapshot before it.";
        };
    SectionTag section =
        ReportPage.section(
            "rows",
            "Rows",
            finding + " Iceberg's own reader read each snapshot; the digest covers every column.");
    List<Bar> times = new ArrayList<>();
    for (Reading reading : reportData.readings()) {
      ScanTime time = reading.scanTime();
      if (time != null) {
        String figure = "%s ms (median %s)".formatted(decimal(time.p95Ms()), decimal(time.p50Ms()));
        times.add(
            new Bar(
                reading.roles().get(0) + " (" + time.runs() + "×)", figure, time.p95Ms(), "data"));
      }
    }
    if (reportData.readings().isEmpty()) {
      return section;
    }
    return section.with(
        new HtmlTable<Reading>()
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
            .of(reportData.readings()),
        times.isEmpty()
            ? p("Scan time was not measured. Add --time-scans.").withClass("quiet")
            : each(
                h3("Measured p95 of a whole scan, on one thread"),
                Charts.bars("p95 scan time", times)));
  }
}
