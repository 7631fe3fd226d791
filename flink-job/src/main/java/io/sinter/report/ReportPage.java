package io.sinter.report;

import static io.sinter.text.Figures.bytes;
import static io.sinter.text.Figures.count;
import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.style;
import static j2html.TagCreator.title;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.report.ReportData.Budget;
import io.sinter.report.ReportData.Counts;
import io.sinter.report.ReportData.Inventory;
import io.sinter.schedule.status.TableHealth.State;
import io.sinter.text.Figures;
import j2html.TagCreator;
import j2html.tags.DomContent;
import j2html.tags.specialized.SectionTag;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.apache.commons.lang3.StringUtils;

/**
 * The report as one HTML page that needs no script and no network. It answers first whether anyone
 * has to act, and shows the detail below. Only the style sheet bypasses escaping.
 */
@Internal
public final class ReportPage {
  private final ReportData reportData;

  private ReportPage(ReportData reportData) {
    this.reportData = reportData;
  }

  public static void write(ReportData reportData, Path file) {
    try {
      Files.write(file, render(reportData).getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw SinterException.badInput(
          "Cannot write the report: %s (%s)"
              .formatted(Problem.cause(e), e.getClass().getSimpleName()));
    }
  }

  public static String render(ReportData reportData) {
    return new ReportPage(reportData).render();
  }

  private String render() {
    String about =
        "Sinter report, %s UTC · %s"
            .formatted(
                Figures.time(reportData.generatedAtMs()),
                reportData.formatVersion() == 0
                    ? "Delta Lake"
                    : "branch %s · format version %s"
                        .formatted(reportData.branch(), reportData.formatVersion()));
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta()
                        .attr("http-equiv", "Content-Security-Policy")
                        .withContent("default-src 'none'; style-src 'unsafe-inline'"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    title(reportData.table() + " · Sinter report"),
                    style(rawHtml(styleSheet()))),
                body(
                    header(h1(reportData.table()), p(about).withClass("quiet")),
                    main(
                        banner(),
                        tiles(),
                        each(reportData.notes(), note -> p(note).withClass("quiet")),
                        DueSection.of(reportData),
                        FilesSection.of(reportData),
                        BudgetSection.of(reportData),
                        CommitsSection.of(reportData),
                        RowsSection.of(reportData),
                        RetainedSection.of(reportData))))
            .withLang("en"));
  }

  /** The page's first line, which the command prints too. */
  public static String headline(ReportData reportData) {
    String state = StringUtils.capitalize(reportData.state().replace('-', ' '));
    Long since = reportData.sinceMs();
    boolean behind =
        reportData.state().equals(State.FAILING.label())
            || reportData.state().equals(State.DUE.label());
    if (behind && since != null) {
      state += " for " + Figures.age(reportData.generatedAtMs() - since);
    }
    return (reportData.alerts().isEmpty() ? "" : "Needs attention. ")
        + state
        + ": "
        + reportData.reason();
  }

  private DomContent banner() {
    String last =
        reportData.commits().isEmpty()
            ? "No retained snapshot is Sinter's."
            : "Sinter last committed "
                + Figures.age(reportData.generatedAtMs() - reportData.commits().get(0).timeMs())
                + " before this report.";
    boolean bad =
        !reportData.alerts().isEmpty() || reportData.state().equals(State.FAILING.label());
    String mood = bad ? "bad" : reportData.state().equals(State.HEALTHY.label()) ? "good" : "due";
    return div(strong(headline(reportData)), each(reportData.alerts(), alert -> p(alert)), p(last))
        .withClass("banner " + mood);
  }

  private DomContent tiles() {
    Budget budget = reportData.budget();
    RowComparison comparison = RowComparison.of(reportData.readings());
    return div(
            change("Data files", Counts::dataFiles),
            change("Delete files", Counts::deleteFiles),
            tile(
                "rows",
                "Rows",
                switch (comparison) {
                  case SAME -> "Unchanged";
                  case DIFFERENT -> "CHANGED";
                  case NOT_COMPARED -> "–";
                },
                comparison == RowComparison.NOT_COMPARED ? "not compared" : "by the last run"),
            tile(
                "budget",
                "Written today",
                bytes(budget.spentTodayBytes()),
                budget.dailyBytes() == null
                    ? "no daily budget"
                    : "of " + bytes(budget.dailyBytes())),
            tile(
                "retained",
                "Retained",
                bytes(reportData.retained().bytes()),
                "in " + count(reportData.retained().files(), "old file")))
        .withClass("tiles");
  }

  private DomContent change(String name, ToIntFunction<Counts> files) {
    Inventory before = reportData.before();
    Inventory now = reportData.now();
    if (now == null) {
      return tile("files", name, "–", "no snapshot was read");
    }
    String present = count(files.applyAsInt(now.total()));
    return before == null
        ? tile("files", name, present, "now")
        : tile(
            "files",
            name,
            count(files.applyAsInt(before.total())) + " → " + present,
            "before and now");
  }

  /** For another page: what is due, and the commits with their receipts. */
  public static DomContent work(ReportData reportData) {
    return each(DueSection.of(reportData), CommitsSection.of(reportData));
  }

  /** Each section opens with its finding in a sentence. */
  static SectionTag section(String id, String heading, String finding) {
    return TagCreator.section(h2(heading), p(finding)).withId(id);
  }

  private static DomContent tile(String section, String name, String figure, String detail) {
    return a(span(name), strong(figure), span(detail).withClass("quiet")).withHref("#" + section);
  }

  private static String styleSheet() {
    try (InputStream css =
        Objects.requireNonNull(ReportPage.class.getResourceAsStream("report.css"))) {
      return new String(css.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
