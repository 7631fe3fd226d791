package io.sinter.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.div;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.nav;
import static j2html.TagCreator.p;
import static j2html.TagCreator.script;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.title;

import io.sinter.console.SharedReading.Latest;
import io.sinter.schedule.live.LiveState;
import io.sinter.status.FleetStatus;
import io.sinter.text.Figures;
import j2html.tags.DomContent;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all pages share. Only j2html writes markup, so names and errors stay text. */
final class Frame {
  /** Flink's heartbeat brings news every ten seconds by default. */
  private static final Duration JOB_SILENCE = Duration.ofSeconds(45);

  private Frame() {}

  /** The script refreshes the content, and leaves the controls to whoever is typing in them. */
  static String page(String heading, Readings.Now now, DomContent controls, DomContent... content) {
    return document(
        html(
                head(
                    meta().withCharset("utf-8"),
                    meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                    title(heading + " · Sinter"),
                    each(
                        List.of("report.css", "uplot.css", "console.css"),
                        sheet -> link().withRel("stylesheet").withHref(sheet)),
                    each(
                        List.of("uplot.js", "console.js"),
                        code -> script().withSrc(code).attr("defer"))),
                body(
                    header(
                        nav(
                            strong("Sinter"),
                            a("Fleet").withHref("./"),
                            a("Workers").withHref("workers")),
                        h1(heading)),
                    div()
                        .withId("offline")
                        .withClass("banner bad")
                        .attr("role", "alert")
                        .attr("hidden"),
                    main(controls, div(sources(now)).with(content).withId("live"))))
            .withLang("en"));
  }

  private static DomContent sources(Readings.Now now) {
    Latest<FleetStatus> catalog = now.catalog();
    Latest<List<LiveState>> job = now.job();
    long jobAge =
        now.planners().stream()
            .mapToLong(planner -> Instant.now().toEpochMilli() - planner.timeMs())
            .max()
            .orElse(0);
    String tables =
        catalog.value() == null
            ? "The tables have not been read yet."
            : "Tables as of " + ago(catalog) + ".";
    String tasks =
        job == null
            ? " No job is named, so no task is shown: see --job."
            : job.value() == null
                ? " The job has not answered yet."
                : job.problem() == null
                    ? " Tasks as of " + Figures.age(jobAge) + " ago."
                    : " The job last answered " + ago(job) + ".";
    return each(
        p(tables + tasks).withClass("quiet").withId("age"),
        trouble("The catalog cannot be read", catalog.problem()),
        trouble(
            "Some tables are missing here",
            catalog.value() == null
                ? null
                : catalog.value().unlisted().stream().findFirst().orElse(null)),
        trouble("The job cannot be reached", job == null ? null : job.problem()),
        trouble(
            "The job is silent",
            jobAge > JOB_SILENCE.toMillis()
                ? "Its planner has said nothing for "
                    + Figures.age(jobAge)
                    + ", or the clocks differ."
                : null));
  }

  static String ago(Latest<?> latest) {
    return Figures.age(latest.age().toMillis()) + " ago";
  }

  static DomContent trouble(String headline, @Nullable String problem) {
    return problem == null ? each() : div(strong(headline), p(problem)).withClass("banner bad");
  }

  static DomContent state(String state) {
    return span(state.replace('-', ' ')).withClass("chip " + mood(state));
  }

  static String mood(String state) {
    return switch (state) {
      case "failing" -> "bad";
      case "healthy" -> "good";
      case "running", "paused" -> state;
      default -> "due";
    };
  }

  static String href(String page, String table) {
    return page + "?name=" + URLEncoder.encode(table, StandardCharsets.UTF_8);
  }

  static DomContent tableLink(String table) {
    return a(table).withHref(href("table", table));
  }

  static DomContent tile(String name, String figure, String detail) {
    return div(span(name), strong(figure), span(detail).withClass("quiet"));
  }

  /** Bytes saved are negative where the new files are larger. */
  static String signedBytes(long bytes) {
    return (bytes < 0 ? "−" : "") + Figures.bytes(Math.abs(bytes));
  }
}
