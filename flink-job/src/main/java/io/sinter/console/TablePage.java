package io.sinter.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.text;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.cli.output.JsonTrees;
import io.sinter.console.SharedReading.Latest;
import io.sinter.error.Secrets;
import io.sinter.options.OptionInForce;
import io.sinter.report.HtmlTable;
import io.sinter.report.ReportData;
import io.sinter.report.ReportPage;
import io.sinter.schedule.live.LiveState;
import io.sinter.status.TableStatus;
import io.sinter.text.Figures;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;

/** One table: first whether anyone has to act and how, and then the detail. */
final class TablePage {
  private TablePage() {}

  static String missing(Readings.Now now, String name) {
    return Frame.page(name, now, each(), p("The fleet has no table of this name."));
  }

  static String render(Readings.Now now, TableStatus table, Latest<Readings.Details> latest) {
    String name = table.name().text();
    List<LiveState.TableWork> work =
        now.planners().stream()
            .flatMap(planner -> planner.tables().stream())
            .filter(one -> one.table().equals(name))
            .toList();
    Readings.Details read = latest.value();
    return Frame.page(
        name,
        now,
        each(),
        banner(table),
        nextSteps(table),
        tiles(table),
        work.isEmpty() ? each() : section(h2("Tasks"), WorkersPage.tasks(work)).withId("tasks"),
        setAside(table.fields().path("set_aside")),
        Frame.trouble(
            "Its history cannot be read", table.problem() == null ? latest.problem() : null),
        read == null
            ? each()
            : each(
                p("The rest is as of " + Frame.ago(latest) + ".").withClass("quiet"),
                history(read.report()),
                partitions(read.report()),
                ReportPage.work(read.report()),
                options(read.options()),
                section(
                    h2("Evidence"),
                    p(
                        a("Open the report").withHref(Frame.href("report", name)),
                        text(", which compares the rows before and after the last run.")))));
  }

  private static DomContent banner(TableStatus table) {
    JsonNode fields = table.fields();
    return div(
            strong(StringUtils.capitalize(table.state().replace('-', ' ')) + ": " + table.reason()),
            fields.hasNonNull("since") && !table.state().equals("running")
                ? p("Since " + fields.get("since").asText())
                : each(),
            fields.hasNonNull("next_look") && table.state().equals("failing")
                ? p("The job tries again at " + fields.get("next_look").asText())
                : each(),
            each(
                fields
                    .path("warnings")
                    .valueStream()
                    .map(JsonNode::asText)
                    .filter(warning -> !table.reason().contains(warning))
                    .toList(),
                warning -> p(warning)))
        .withId("state")
        .withClass("banner " + Frame.mood(table.state()));
  }

  private static DomContent nextSteps(TableStatus table) {
    return div(each(
            NextStep.all(table),
            step ->
                div(
                    p(step.why()),
                    div(code(step.command()), button("Copy").withType("button"))
                        .withClass("command"))))
        .withId("next");
  }

  private static DomContent tiles(TableStatus table) {
    if (table.problem() != null) {
      return each();
    }
    JsonNode publication = table.fields().path("publication");
    JsonNode runs = table.fields().path("clustering");
    return each(
        div(
                Frame.tile(
                    "Debt",
                    Figures.bytes(table.debt().excessReadBytes()),
                    Figures.count(table.debt().smallFiles(), "small file")),
                publication.isObject()
                    ? Frame.tile(
                        "Publishing lag",
                        Figures.age(publication.get("lag_seconds").asLong() * 1000),
                        "on branch " + publication.get("branch").asText())
                    : Frame.tile("Publishing lag", "–", "not published"),
                runs.isObject()
                    ? Frame.tile(
                        "Clustering",
                        runs.get("settled_partitions")
                            + " of "
                            + runs.get("partitions")
                            + " partitions",
                        "a point query reads up to "
                            + Figures.count(runs.get("most_runs").asLong(), "file"))
                    : Frame.tile("Clustering", "–", "not clustered"))
            .withClass("tiles"),
        WorkersPage.today(List.of(table)));
  }

  private static DomContent setAside(JsonNode files) {
    return files.isEmpty()
        ? each()
        : section(
                h2("Files set aside"),
                new HtmlTable<JsonNode>()
                    .words("Why", file -> file.get("message").asText())
                    .of(files.valueStream().toList()))
            .withId("set-aside");
  }

  private static DomContent history(ReportData report) {
    List<ReportData.Point> points =
        report.history().stream()
            .sorted(Comparator.comparingLong(ReportData.Point::timeMs))
            .toList();
    if (points.size() < 2) {
      return each();
    }
    JsonNode series =
        JsonTrees.of(
            List.of(
                points.stream().map(point -> point.timeMs() / 1000.0).toList(),
                points.stream().map(ReportData.Point::dataFiles).toList(),
                points.stream().map(ReportData.Point::deleteFiles).toList()));
    return section(
        h2("Files over time"),
        div()
            .withId("chart")
            .attr("data-series", series)
            .attr("role", "img")
            .attr(
                "aria-label",
                "Data and delete files at each of " + Figures.count(points.size(), "snapshot")));
  }

  private static DomContent partitions(ReportData report) {
    if (report.now() == null) {
      return each();
    }
    Map<String, Long> debts = new HashMap<>();
    report
        .scores()
        .forEach(
            score ->
                debts.merge(
                    score.partition(), score.readCostNow() - score.readCostAfter(), Long::sum));
    Comparator<ReportData.Part> worstFirst =
        Comparator.comparingLong((ReportData.Part part) -> debts.getOrDefault(part.partition(), 0L))
            .thenComparingLong(
                part ->
                    (long) part.counts().dataFiles()
                        + part.counts().positionDeleteFiles()
                        + part.counts().equalityDeleteFiles())
            .reversed();
    return section(
            h2("Partitions by debt"),
            new HtmlTable<ReportData.Part>()
                .words("Partition", part -> Figures.partition(part.partition()))
                .figure(
                    "Read cost to save",
                    part ->
                        debts.containsKey(part.partition())
                            ? Frame.signedBytes(debts.get(part.partition()))
                            : "not due")
                .figure("Data files", part -> Figures.count(part.counts().dataFiles()))
                .figure(
                    "Position deletes", part -> Figures.count(part.counts().positionDeleteFiles()))
                .figure(
                    "Equality deletes", part -> Figures.count(part.counts().equalityDeleteFiles()))
                .figure("Size", part -> Figures.bytes(part.counts().dataBytes()))
                .of(report.now().partitions().stream().sorted(worstFirst).toList()))
        .withId("partitions");
  }

  private static DomContent options(List<OptionInForce> options) {
    return section(
            h2("Options in force"),
            new HtmlTable<OptionInForce>()
                .code("Option", OptionInForce::key)
                .words(
                    "Value",
                    one -> one.value() == null ? "–" : Secrets.redact(one.value(), Map.of()))
                .words("From", one -> one.source().label() + " " + one.origin())
                .of(
                    options.stream()
                        .sorted(Comparator.comparing(OptionInForce::source).reversed())
                        .toList()))
        .withId("options");
  }
}
