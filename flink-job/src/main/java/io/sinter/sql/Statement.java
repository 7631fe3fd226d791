package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.table.SinterException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * One statement of a script, without its semicolon or the comments before it.
 *
 * @param line where in the script it starts, from 1
 */
@Internal
public record Statement(String text, int line) {
  /** The most text in a script. */
  public static final int MAX_SCRIPT_BYTES = 4 << 20;

  /** A comment, a quoted text, an opening that is never closed, a word, or any other character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<comment>--[^\\r\\n]*+|/\\*.*?\\*/)|'[^']*+'|`[^`]*+`|\"[^\"]*+\""
              + "|(?<open>/\\*|['`\"])|\\w++|\\S",
          Pattern.DOTALL);

  private static final Pattern STATEMENT_SET =
      Pattern.compile("(?i)(EXECUTE|EXPLAIN)\\s++STATEMENT\\s++SET\\b");

  /** Splits at semicolons. The whole script is split first, so that a stray quote runs nothing. */
  public static List<Statement> split(String typed) {
    String script = typed.contains("\n") ? typed : typed.replace('\r', '\n');
    List<Statement> statements = new ArrayList<>();
    Matcher token = TOKEN.matcher(script);
    int start = -1;
    int end = 0;
    int line = 1;
    int counted = 0;
    boolean inSet = false;
    boolean afterSemicolon = false;
    while (token.find()) {
      boolean semicolon = token.group().equals(";");
      if (token.group("open") != null) {
        throw SinterException.badInput(
            "Cannot read the SQL: the %s on line %s is never closed"
                .formatted(token.group(), 1 + lines(script, 0, token.start())));
      } else if (token.group("comment") != null || (semicolon && start < 0)) {
        continue;
      } else if (start < 0) {
        start = token.start();
        line += lines(script, counted, start);
        counted = start;
        inSet = STATEMENT_SET.matcher(script).region(start, script.length()).lookingAt();
      }
      inSet &= !(afterSemicolon && token.group().equalsIgnoreCase("END"));
      afterSemicolon = semicolon;
      if (semicolon && !inSet) {
        statements.add(new Statement(script.substring(start, end), line));
        start = -1;
      }
      end = token.end();
    }
    if (start >= 0) {
      statements.add(new Statement(script.substring(start, end), line));
    }
    return statements;
  }

  private static int lines(String script, int from, int to) {
    return StringUtils.countMatches(script.substring(from, to), '\n');
  }

  /** A statement may hold a credential, as CREATE CATALOG does. */
  @Override
  public String toString() {
    return "the statement on line " + line;
  }
}
