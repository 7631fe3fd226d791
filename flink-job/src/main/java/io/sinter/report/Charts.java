package io.sinter.report;

import static j2html.TagCreator.div;
import static j2html.TagCreator.span;
import static j2html.TagCreator.tag;

import io.sinter.report.ReportData.Point;
import io.sinter.text.Figures;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.commons.lang3.StringUtils;

/** Inline SVG charts. Colours come from the style sheet, by class. */
final class Charts {
  private static final int WIDTH = 960;
  private static final int LABEL_WIDTH = 250;
  private static final int VALUE_WIDTH = 210;
  private static final int ROW_HEIGHT = 28;
  private static final int LABEL_LENGTH = 34;
  private static final int MAX_BARS = 10;
  private static final int PLOT_LEFT = 60;
  private static final int PLOT_TOP = 16;
  private static final int PLOT_HEIGHT = 170;

  /** One bar, drawn as its parts end to end, with its figure in words after it. */
  record Bar(String label, String figure, List<Part> parts) {
    Bar(String label, String figure, double value, String style) {
      this(label, figure, List.of(new Part(value, style)));
    }

    double length() {
      return parts.stream().mapToDouble(Part::value).sum();
    }
  }

  /** A stretch of a bar, and its class. */
  record Part(double value, String style) {}

  private Charts() {}

  /** A bar for each of the first few rows. */
  static <T> List<Bar> top(List<T> rows, Function<T, Bar> bar) {
    return rows.stream().limit(MAX_BARS).map(bar).toList();
  }

  static DomContent bars(String title, List<Bar> bars) {
    double longest = bars.stream().mapToDouble(Bar::length).max().orElse(0);
    double scale = longest <= 0 ? 0 : (WIDTH - LABEL_WIDTH - VALUE_WIDTH) / longest;
    ContainerTag<?> svg = svg(title, bars.size() * ROW_HEIGHT);
    int top = 0;
    for (Bar bar : bars) {
      String label = StringUtils.abbreviateMiddle(bar.label(), "…", LABEL_LENGTH);
      svg.with(
          text(LABEL_WIDTH - 12, top + 19, label, "end").with(tag("title").withText(bar.label())));
      double left = LABEL_WIDTH;
      for (Part part : bar.parts()) {
        // Whatever is not zero stays visible.
        double width = part.value() > 0 ? Math.max(2, part.value() * scale) : 0;
        svg.with(
            shape("rect", part.style(), "x y width height", left, top + 4, width, ROW_HEIGHT - 8));
        left += width;
      }
      svg.with(text(left + 8, top + 19, bar.figure(), "start"));
      top += ROW_HEIGHT;
    }
    return div(svg).withClass("scroll");
  }

  /** Files at each snapshot, evenly spaced, with a mark at each of Sinter's. Needs two points. */
  static DomContent history(List<Point> points) {
    long most =
        Math.max(
            1,
            points.stream()
                .mapToLong(p -> Math.max(p.dataFiles(), p.deleteFiles()))
                .max()
                .orElse(0));
    double step = (WIDTH - PLOT_LEFT - 10.0) / points.size();
    int bottom = PLOT_TOP + PLOT_HEIGHT;
    ContainerTag<?> svg = svg("Data and delete files at each snapshot", bottom + 28);
    for (long level : new long[] {0, most / 2, most}) {
      double y = height(level, most);
      svg.with(shape("line", "grid", "x1 y1 x2 y2", PLOT_LEFT, y, WIDTH - 10, y));
      svg.with(text(PLOT_LEFT - 8, y + 5, Figures.count(level), "end"));
    }
    for (int i = 0; i < points.size(); i++) {
      if (points.get(i).bySinter()) {
        svg.with(
            shape("circle", "sinter", "cx cy r", PLOT_LEFT + i * step, 6, 4)
                .with(tag("title").withText("Sinter, " + Figures.time(points.get(i).timeMs()))));
      }
    }
    svg.with(
        steps(points, Point::dataFiles, most, step, "data"),
        steps(points, Point::deleteFiles, most, step, "position"),
        text(PLOT_LEFT, bottom + 22, Figures.time(points.get(0).timeMs()), "start"),
        text(WIDTH / 2.0, bottom + 22, Figures.count(points.size(), "snapshot"), "middle"),
        text(WIDTH - 10, bottom + 22, Figures.time(points.get(points.size() - 1).timeMs()), "end"));
    return div(svg).withClass("scroll");
  }

  /** Pairs of a class and what it stands for. */
  static DomContent legend(String... stylesAndNames) {
    ContainerTag<?> legend = div().withClass("legend");
    for (int i = 0; i < stylesAndNames.length; i += 2) {
      legend.with(
          span(span().withClass("key " + stylesAndNames[i])).withText(stylesAndNames[i + 1]));
    }
    return legend;
  }

  private static DomContent steps(
      List<Point> points, ToLongFunction<Point> files, long most, double step, String style) {
    StringBuilder path = new StringBuilder();
    for (Point point : points) {
      path.append(path.isEmpty() ? "M" + PLOT_LEFT + " " : "V")
          .append(number(height(files.applyAsLong(point), most)))
          .append('h')
          .append(number(step));
    }
    return tag("path").attr("class", style).attr("d", path);
  }

  private static double height(long files, long most) {
    return PLOT_TOP + PLOT_HEIGHT * (1 - (double) files / most);
  }

  private static ContainerTag<?> svg(String title, int height) {
    ContainerTag<?> svg = tag("svg");
    svg.attr("viewBox", "0 0 " + WIDTH + " " + height);
    svg.attr("role", "img");
    svg.attr("aria-label", title);
    return svg;
  }

  private static ContainerTag<?> text(double x, double y, String text, String anchor) {
    ContainerTag<?> element = shape("text", anchor, "x y", x, y);
    element.withText(text);
    return element;
  }

  private static ContainerTag<?> shape(
      String name, String style, String attributes, double... values) {
    ContainerTag<?> shape = tag(name);
    shape.attr("class", style);
    String[] names = StringUtils.split(attributes);
    for (int i = 0; i < names.length; i++) {
      shape.attr(names[i], number(values[i]));
    }
    return shape;
  }

  private static String number(double value) {
    return String.format(Locale.ROOT, "%.3f", value);
  }
}
