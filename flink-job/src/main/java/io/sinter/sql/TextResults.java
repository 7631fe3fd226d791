package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Prints results as aligned columns, whose widths come from the first rows. */
@Internal
public final class TextResults implements ResultSink {
  private static final int MEASURED_ROWS = 1000;
  private static final int MAX_PADDING = 80;

  private final PrintWriter out;
  private final List<List<String>> held = new ArrayList<>();
  private List<String> columns = List.of();
  private int @Nullable [] widths;
  private long rows;

  public TextResults(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void begin(List<String> names) {
    columns = names.stream().map(TextResults::cell).toList();
    widths = null;
    rows = 0;
  }

  @Override
  public void row(List<@Nullable Object> values) {
    held.add(values.stream().map(TextResults::cell).toList());
    if (++rows % MEASURED_ROWS == 0) {
      flush();
    }
  }

  @Override
  public void flush() {
    int[] fixed = widths;
    if (fixed == null) {
      fixed = IntStream.range(0, columns.size()).map(this::width).toArray();
      widths = fixed;
      print(columns, fixed);
      print(IntStream.of(fixed).mapToObj("-"::repeat).toList(), fixed);
    }
    for (List<String> row : held) {
      print(row, fixed);
    }
    held.clear();
    // It flushes too. Without this, a streaming query would outlive the `head` that it is piped to.
    if (out.checkError()) {
      throw new SinterException(Code.FAILED, "its output was closed");
    }
  }

  @Override
  public void end() {
    if (columns.isEmpty()) {
      out.println("OK");
    } else {
      flush();
      out.println(rows == 1 ? "(1 row)" : "(" + rows + " rows)");
    }
    out.flush();
  }

  private int width(int column) {
    int widest = held.stream().mapToInt(row -> row.get(column).length()).max().orElse(0);
    return Math.min(MAX_PADDING, Math.max(widest, columns.get(column).length()));
  }

  private void print(List<String> cells, int[] sizes) {
    out.println(
        IntStream.range(0, cells.size())
            .mapToObj(i -> StringUtils.rightPad(cells.get(i), sizes[i]))
            .collect(Collectors.joining("  "))
            .stripTrailing());
  }

  /** A control character in a table's data must not reach the terminal. Plans keep their lines. */
  private static String cell(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      // Or a zero of scale 8 would print as 0E-8.
      return decimal.toPlainString();
    }
    return value == null ? "NULL" : value.toString().replaceAll("[\\p{Cc}&&[^\\n]]", "\ufffd");
  }
}
