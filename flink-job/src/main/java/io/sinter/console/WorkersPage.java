package io.sinter.console;

import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.label;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;

import io.sinter.report.HtmlTable;
import io.sinter.schedule.live.LiveState;
import io.sinter.status.TableStatus;
import io.sinter.text.Figures;
import j2html.TagCreator;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/** What each worker is doing, what waits for one, and the day's work. */
final class WorkersPage {
  private record OfTable<T>(String table, T task) {}

  private WorkersPage() {}

  static String render(Readings.Now now) {
    List<TableStatus> tables = now.fleet().tables();
    return Frame.page(
        "Workers",
        now,
        each(),
        today(tables),
        each(now.planners(), WorkersPage::job),
        section(
                h2("Written today, by table"),
                new HtmlTable<TableStatus>()
                    .add("Table", "name", table -> Frame.tableLink(table.name().text()))
                    .figure("Commits", table -> Figures.count(figure(table, "commits")))
                    .figure("Files saved", table -> Figures.count(figure(table, "files_saved")))
                    .figure("Written", table -> Figures.bytes(figure(table, "bytes_written")))
                    .of(
                        tables.stream()
                            .filter(table -> figure(table, "commits") > 0)
                            .sorted(
                                Comparator.comparingLong(table -> -figure(table, "bytes_written")))
                            .toList()))
            .withId("today"));
  }

  private static long figure(TableStatus table, String name) {
    return table.fields().path("today").path(name).asLong();
  }

  static DomContent today(List<TableStatus> tables) {
    ToLongFunction<String> sum =
        name -> tables.stream().mapToLong(table -> figure(table, name)).sum();
    return div(
            Frame.tile(
                "Saved today",
                Figures.count(sum.applyAsLong("files_saved"), "file"),
                "and " + Frame.signedBytes(sum.applyAsLong("bytes_saved")) + ", once vacuumed"),
            Frame.tile(
                "Spent today",
                Figures.bytes(sum.applyAsLong("bytes_written")),
                "written, in " + Figures.count(sum.applyAsLong("commits"), "commit")))
        .withClass("tiles");
  }

  private static DomContent job(LiveState planner) {
    long busy =
        planner.tables().stream()
            .flatMap(work -> work.tasks().stream())
            .map(LiveState.RunningTask::worker)
            .distinct()
            .count();
    return section(
        h2("%d of %s busy".formatted(busy, Figures.count(planner.workers(), "worker"))),
        tasks(planner.tables()));
  }

  /** Those that run, and those that are queued. */
  static DomContent tasks(List<LiveState.TableWork> tables) {
    List<OfTable<LiveState.RunningTask>> running =
        tables.stream()
            .flatMap(work -> work.tasks().stream().map(task -> new OfTable<>(work.table(), task)))
            .sorted(Comparator.comparingInt(row -> row.task().worker()))
            .toList();
    List<OfTable<LiveState.QueuedTask>> queued =
        tables.stream()
            .flatMap(work -> work.queued().stream().map(task -> new OfTable<>(work.table(), task)))
            .toList();
    return each(
        running.isEmpty()
            ? p("No task is running.")
            : div(new HtmlTable<OfTable<LiveState.RunningTask>>()
                    .add("Table", "name", row -> Frame.tableLink(row.table()))
                    .add("Worker", "worker", row -> text(String.valueOf(row.task().worker())))
                    .words(
                        "Task",
                        row ->
                            row.task().kind() + " of " + Figures.partition(row.task().partition()))
                    .add("Progress", "words", row -> progress(row.task()))
                    .draw(running))
                .withClass("running-tasks"),
        queued.isEmpty()
            ? p("None is queued.")
            : each(
                h3(
                    Figures.count(
                            tables.stream().mapToLong(LiveState.TableWork::queuedTasks).sum(),
                            "task")
                        + " queued"),
                new HtmlTable<OfTable<LiveState.QueuedTask>>()
                    .add("Table", "name", row -> Frame.tableLink(row.table()))
                    .words(
                        "Task",
                        row ->
                            row.task().kind() + " of " + Figures.partition(row.task().partition()))
                    .words("Why", row -> row.task().reason())
                    .of(queued)));
  }

  private static DomContent progress(LiveState.RunningTask task) {
    return label(
        TagCreator.progress().attr("value", task.bytesDone()).attr("max", task.bytesTotal()),
        span(task.progress()));
  }
}
