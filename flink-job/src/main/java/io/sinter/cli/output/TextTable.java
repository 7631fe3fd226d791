package io.sinter.cli.output;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Lines up rows of text under a header. */
@Internal
public final class TextTable {
  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public TextTable(String... header) {
    this.widths = new int[header.length];
    add(List.of(header));
  }

  public void add(List<String> cells) {
    rows.add(cells);
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], cells.get(i).length());
    }
  }

  /** An indented line under the last row. */
  public void note(String text) {
    rows.add(List.of("    " + text));
  }

  public List<String> lines() {
    List<String> lines = new ArrayList<>();
    for (List<String> cells : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < cells.size(); i++) {
        line.append(StringUtils.rightPad(cells.get(i), widths[i] + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}
