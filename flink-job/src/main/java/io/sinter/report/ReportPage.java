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
  private final ReportData evidence;

  private ReportPage(ReportData evidence) {
    this.evidence = evidence;
  }

  public static void write(ReportData evidence, Path file) {
    try {
      Files.write(file, render(evidence).getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw SinterException.badInput(
          "Cannot write the report: %s (%s)"
              .formatted(Problem.cause(e), e.getClass().getSimpleName()));
    }
  }

  static String render(ReportData evidence) {
    return new ReportPage(evidence).render();
  }

  private String render() {
    String about =
        "Sinter report, %s UTC · branch %s · format version %s"
            .formatted(
                Figures.time(evidence.generatedAtMs()),
                evidence.branch(),
                evidence.formatVersion());
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta()
                        .attr("http-equiv", "Content-Security-Policy")
                        .withContent("default-src 'none'; style-src 'unsafe-inline'"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    title(evidence.table() + " · Sinter report"),
                    style(rawHtml(styleSheet()))),
                body(
                    header(h1(evidence.table()), p(about).withClass("quiet")),
                    main(
                        banner(),
                        tiles(),
                        each(evidence.notes(), note -> p(note).withClass("quiet")),
                        DueSection.of(evidence),
                        FilesSection.of(evidence),
                        BudgetSection.of(evidence),
                        CommitsSection.of(evidence),
                        RowsSection.of(evidence),
                        RetainedSection.of(evidence))))
            .withLang("en"));
  }

  /** The page's first line, which the command prints too. */
  public static String headline(ReportData evidence) {
    String state = StringUtils.capitalize(evidence.state().replace('-', ' '));
    Long since = evidence.sinceMs();
    boolean behind =
        evidence.state().equals(State.FAILING.label())
            || evidence.state().equals(State.DUE.label());
    if (behind && since != null) {
      state += " for " + Figures.age(evidence.generatedAtMs() - since);
    }
    return (evidence.alerts().isEmpty() ? "" : "Needs attention. ")
        + state
        + ": "
        + evidence.reason();
  }

  private DomContent banner() {
    String last =
        evidence.commits().isEmpty()
            ? "No retained snapshot is Sinter's."
            : "Sinter last committed "
                + Figures.age(evidence.generatedAtMs() - evidence.commits().get(0).timeMs())
                + " before this report.";
    boolean bad = !evidence.alerts().isEmpty() || evidence.state().equals(State.FAILING.label());
    String mood = bad ? "bad" : evidence.state().equals(State.HEALTHY.label()) ? "good" : "due";
    return div(strong(headline(evidence)), each(evidence.alerts(), alert -> p(alert)), p(last))
        .withClass("banner " + mood);
  }

  private DomContent tiles() {
    Budget budget = evidence.budget();
    RowComparison verdict = RowComparison.of(evidence.readings());
    return div(
            change("Data files", Counts::dataFiles),
            change("Delete files", Counts::deleteFiles),
            tile(
                "rows",
                "Rows",
                switch (verdict) {
                  case SAME -> "Unchanged";
                  case DIFFERENT -> "CHANGED";
                  case NOT_COMPARED -> "–";
                },
                verdict == RowComparison.NOT_COMPARED ? "not compared" : "by the last run"),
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
                bytes(evidence.retained().bytes()),
                "in " + count(evidence.retained().files(), "old file")))
        .withClass("tiles");
  }

  private DomContent change(String name, ToIntFunction<Counts> files) {
    Inventory before = evidence.before();
    Inventory now = evidence.now();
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
