package io.sinter.report;

import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.tr;

import io.sinter.Internal;
import io.sinter.text.Figures;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** An HTML table, declared column by column. Rows past the first few are folded away. */
@Internal
public final class HtmlTable<T> {
  private static final int OPEN_ROWS = 10;
  private static final int MAX_ROWS = 200;

  private record Column<T>(String heading, String style, Function<T, DomContent> cell) {}

  private final List<Column<T>> columns = new ArrayList<>();

  public HtmlTable<T> words(String heading, Function<T, String> cell) {
    return add(heading, "words", row -> text(cell.apply(row)));
  }

  public HtmlTable<T> figure(String heading, Function<T, String> cell) {
    return add(heading, "figure", row -> text(cell.apply(row)));
  }

  public HtmlTable<T> code(String heading, Function<T, Object> cell) {
    return add(heading, "code", row -> text(cell.apply(row).toString()));
  }

  public HtmlTable<T> add(String heading, String style, Function<T, DomContent> cell) {
    columns.add(new Column<>(heading, style, cell));
    return this;
  }

  public DomContent of(List<T> rows) {
    if (rows.size() <= OPEN_ROWS) {
      return draw(rows);
    }
    List<T> folded = rows.subList(OPEN_ROWS, Math.min(MAX_ROWS, rows.size()));
    String beyond =
        rows.size() > MAX_ROWS ? " (--json has " + Figures.count(rows.size()) + ")" : "";
    return each(
        draw(rows.subList(0, OPEN_ROWS)),
        details(summary(folded.size() + " more" + beyond), draw(folded)));
  }

  /** With every row open. */
  public DomContent draw(List<T> rows) {
    return div(table(
            thead(tr(each(columns, column -> th(column.heading()).withClass(column.style())))),
            tbody(each(rows, this::row))))
        .withClass("scroll")
        .attr("tabindex", 0);
  }

  private DomContent row(T row) {
    return tr(each(columns, column -> td(column.cell().apply(row)).withClass(column.style())));
  }
}
