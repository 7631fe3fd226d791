package io.sinter.report;

import static io.sinter.text.Figures.bytes;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.Budget;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;

/** The bytes written each day, against the daily budget. */
final class BudgetSection {
  private BudgetSection() {}

  static DomContent of(ReportData reportData) {
    Budget budget = reportData.budget();
    Long limit = budget.dailyBytes();
    List<Bar> bars = new ArrayList<>();
    for (ReportData.Day day : budget.days()) {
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
    return ReportPage.section(
            "budget",
            "Budget",
            finding + " The bars are bytes written per UTC day, failed attempts included.")
        .with(Charts.bars("Bytes written per day", bars));
  }
}
