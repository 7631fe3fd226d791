package io.sinter.console;

import static j2html.TagCreator.a;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.input;
import static j2html.TagCreator.label;
import static j2html.TagCreator.option;
import static j2html.TagCreator.p;
import static j2html.TagCreator.select;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;

import io.sinter.report.HtmlTable;
import io.sinter.status.TableStatus;
import io.sinter.text.Figures;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;

/** Every table, worst first. The search, the filter and the order are in the URL. */
final class FleetPage {
  private static final List<String> WORST_FIRST =
      List.of("failing", "over-budget", "due", "running", "paused", "healthy");

  private enum Order {
    WORST("Worst first", Comparator.comparingInt(table -> WORST_FIRST.indexOf(table.state()))),
    NAME("Name", Comparator.comparing(table -> table.name().text())),
    DEBT("Most debt", Comparator.comparingLong(table -> -table.debt().excessReadBytes())),
    FILES("Most data files", Comparator.comparingLong(table -> -table.debt().dataFiles())),
    DELETES("Most delete files", Comparator.comparingLong(table -> -deleteFiles(table))),
    WRITTEN(
        "Most written today",
        Comparator.comparingLong(table -> -table.fields().at("/today/bytes_written").asLong()));

    private final String label;

    @SuppressWarnings("ImmutableEnumChecker") // None of them has state.
    private final Comparator<TableStatus> comparator;

    Order(String label, Comparator<TableStatus> comparator) {
      this.label = label;
      this.comparator = comparator;
    }
  }

  private FleetPage() {}

  static String render(Readings.Now now, Map<String, String> query) {
    String search = query.getOrDefault("q", "").strip();
    String state =
        WORST_FIRST.stream().filter(known -> known.equals(query.get("state"))).findAny().orElse("");
    Order order = EnumUtils.getEnumIgnoreCase(Order.class, query.get("sort"), Order.WORST);
    List<TableStatus> all = now.fleet().tables();
    List<TableStatus> shown =
        all.stream()
            .filter(table -> state.isEmpty() || table.state().equals(state))
            .filter(
                table ->
                    StringUtils.containsIgnoreCase(
                        table.name().text() + " " + table.reason(), search))
            .sorted(order.comparator)
            .toList();
    return Frame.page(
        "Fleet",
        now,
        controls(search, state, order),
        div(each(
                WORST_FIRST,
                one ->
                    a(
                            Frame.state(one),
                            strong(
                                Figures.count(
                                    all.stream()
                                        .filter(table -> table.state().equals(one))
                                        .count())))
                        .withHref("?state=" + one)))
            .withClass("tiles states"),
        p(shown.size() == all.size()
                ? Figures.count(all.size(), "table")
                : shown.size() + " of " + Figures.count(all.size(), "table"))
            .withClass("quiet")
            .withId("count"),
        div(rows(shown)).withId("fleet"));
  }

  private static DomContent controls(String search, String state, Order order) {
    return form(
            label(
                span("Search"),
                input()
                    .withType("search")
                    .withName("q")
                    .withValue(search)
                    .withPlaceholder("Name or reason")),
            label(
                span("State"),
                select(option("Any").withValue(""))
                    .with(
                        each(
                            WORST_FIRST,
                            one ->
                                option(one.replace('-', ' '))
                                    .withValue(one)
                                    .withCondSelected(one.equals(state))))
                    .withName("state")),
            label(
                span("Order"),
                select()
                    .with(
                        each(
                            List.of(Order.values()),
                            one ->
                                option(one.label)
                                    .withValue(one.name().toLowerCase(Locale.ROOT))
                                    .withCondSelected(one == order)))
                    .withName("sort")))
        .withId("filters")
        .attr("role", "search");
  }

  private static DomContent rows(List<TableStatus> tables) {
    return new HtmlTable<TableStatus>()
        .add("Table", "name", table -> Frame.tableLink(table.name().text()))
        .add("State", "state", table -> Frame.state(table.state()))
        .figure("Debt", table -> ifRead(table, Figures.bytes(table.debt().excessReadBytes())))
        .figure("Data files", table -> ifRead(table, Figures.count(table.debt().dataFiles())))
        .figure("Delete files", table -> ifRead(table, Figures.count(deleteFiles(table))))
        .words("Why", table -> StringUtils.abbreviate(table.reason(), 200))
        .draw(tables);
  }

  private static String ifRead(TableStatus table, String figure) {
    return table.problem() == null ? figure : "–";
  }

  private static long deleteFiles(TableStatus table) {
    return (long) table.debt().positionDeleteFiles() + table.debt().equalityDeleteFiles();
  }
}
