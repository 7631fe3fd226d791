package io.sinter.sql;

import io.sinter.error.SinterException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Cuts SQL into words, quoted texts and single characters, with Flink's quotes and comments. */
final class SqlTokens {
  private static final int COMMENT = 1;
  private static final int NEVER_CLOSED = 2;
  private static final Pattern TOKEN =
      Pattern.compile(
          "((?:--|//)[^\\r\\n]*+|/\\*.*?\\*/)|(?:'[^']*+')++|(?:`[^`]*+`)++|\"[^\"]*+\""
              + "|(/\\*|['`\"])|[\\p{L}\\p{N}_$]++|\\S",
          Pattern.DOTALL);

  private SqlTokens() {}

  /** All but the comments. The stream is lazy, and throws at a quote that is never closed. */
  static Stream<MatchResult> in(String sql) {
    return TOKEN
        .matcher(sql)
        .results()
        .filter(token -> token.group(COMMENT) == null)
        .map(token -> closed(token, sql));
  }

  private static MatchResult closed(MatchResult token, String sql) {
    if (token.group(NEVER_CLOSED) != null) {
      throw SinterException.badInput(
          "Cannot read the SQL: the %s on line %s is never closed"
              .formatted(
                  token.group(),
                  1 + StringUtils.countMatches(sql.substring(0, token.start()), '\n')));
    }
    return token;
  }

  /** The text of a string or a name, without its quotes. Any other token stays as it is. */
  static String unquote(String token) {
    String quote = token.substring(0, 1);
    return quote.equals("'") || quote.equals("`")
        ? token.substring(1, token.length() - 1).replace(quote + quote, quote)
        : token;
  }
}
