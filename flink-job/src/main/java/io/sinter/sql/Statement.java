package io.sinter.sql;

import io.sinter.Internal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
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

  private static final Pattern STATEMENT_SET =
      Pattern.compile("(?i)(EXECUTE|EXPLAIN)\\s++STATEMENT\\s++SET\\b");

  /** Splits at semicolons. The whole script is split first, so that a stray quote runs nothing. */
  public static List<Statement> split(String typed) {
    String script = typed.contains("\n") ? typed : typed.replace('\r', '\n');
    List<Statement> statements = new ArrayList<>();
    int start = -1;
    int end = 0;
    int line = 1;
    int counted = 0;
    boolean inSet = false;
    boolean afterSemicolon = false;
    for (Iterator<MatchResult> tokens = SqlTokens.in(script).iterator(); tokens.hasNext(); ) {
      MatchResult token = tokens.next();
      boolean semicolon = token.group().equals(";");
      if (semicolon && start < 0) {
        continue;
      } else if (start < 0) {
        start = token.start();
        line += StringUtils.countMatches(script.substring(counted, start), '\n');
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

  /** A statement may hold a credential, as CREATE CATALOG does. */
  @Override
  public String toString() {
    return "the statement on line " + line;
  }
}
