package io.sinter.predicate;

import io.sinter.Internal;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import org.apache.commons.lang3.StringUtils;

/** Parses the whole text of a predicate, within limits. Refusals are IllegalArgumentExceptions. */
@Internal
public final class PredicateParser {
  static final int MAX_LENGTH = 65_536;
  static final int MAX_NESTING = 32;

  /** These open parts of the grammar that nothing here translates, and that nest uncounted. */
  private static final Set<String> REFUSED = Set.of("SELECT", "CASE", "[", "{");

  private static final Pattern QUOTED = Pattern.compile("\"(?:[^\"]++|\"\")*+\"|`(?:[^`]++|``)*+`");

  private static final Pattern QUOTED_OR_SPACE =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\\r\\n]*+|/\\*.*?\\*/|(\\h)", Pattern.DOTALL);

  private PredicateParser() {}

  static Expression parse(String sql) {
    if (sql.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "it has " + sql.length() + " characters, and the limit is " + MAX_LENGTH);
    }
    String text = withPlainSpaces(sql).strip();
    if (text.isEmpty()) {
      throw new IllegalArgumentException("it is empty");
    }
    try {
      checkTokens(parser(text));
      CCJSqlParser parser = parser(text);
      Expression tree = parser.Expression();
      Token rest = parser.getNextToken();
      if (rest.kind != CCJSqlParserConstants.EOF) {
        throw unexpected(rest);
      }
      return tree;
    } catch (ParseException syntax) {
      throw syntax.currentToken == null || syntax.currentToken.next == null
          ? new IllegalArgumentException("it is not a SQL condition", syntax)
          : unexpected(syntax.currentToken.next);
    } catch (TokenMgrException lexical) {
      throw new IllegalArgumentException(
          "a quote is not closed, or a character is not SQL. Strings take straight single quotes",
          lexical);
    }
  }

  /** Text copied from a web page has no-break spaces, which the parser takes for letters. */
  private static String withPlainSpaces(String sql) {
    return QUOTED_OR_SPACE.matcher(sql).replaceAll(match -> match.group(1) == null ? "$0" : " ");
  }

  /** The library's own entry points start a thread, and retry with unbounded backtracking. */
  private static CCJSqlParser parser(String text) {
    return CCJSqlParserUtil.newParser(text).withAllowComplexParsing(false);
  }

  private static void checkTokens(CCJSqlParser lexer) {
    int depth = 0;
    while (true) {
      Token token = lexer.getNextToken();
      for (Token comment = token.specialToken; comment != null; comment = comment.specialToken) {
        if (comment.image.startsWith("//")) {
          throw unexpected(comment);
        }
      }
      if (token.kind == CCJSqlParserConstants.EOF) {
        return;
      } else if (REFUSED.contains(token.image.toUpperCase(Locale.ROOT))) {
        throw new IllegalArgumentException(token.image + " is not supported");
      } else if (token.image.equals(";")) {
        throw new IllegalArgumentException("a predicate is one condition, with no semicolon");
      } else if (token.image.equals(")")) {
        depth--;
      } else if (token.image.equals("(") && ++depth > MAX_NESTING) {
        throw new IllegalArgumentException("it nests more than " + MAX_NESTING + " parentheses");
      }
    }
  }

  private static IllegalArgumentException unexpected(Token token) {
    if (token.kind == CCJSqlParserConstants.EOF) {
      return new IllegalArgumentException("it ends too soon");
    }
    String what = token.image.isBlank() ? "empty lines" : show(token.image);
    return new IllegalArgumentException(
        "unexpected %s at line %s, column %s".formatted(what, token.beginLine, token.beginColumn));
  }

  /** A dotted name without the double quotes or backticks around its parts. */
  public static String unquote(String name) {
    return QUOTED
        .matcher(name)
        .replaceAll(
            match -> {
              String quote = match.group().substring(0, 1);
              String inner = match.group().substring(1, match.group().length() - 1);
              return Matcher.quoteReplacement(inner.replace(quote + quote, quote));
            });
  }

  static String show(Object node) {
    return StringUtils.abbreviate(node.toString(), 60);
  }
}
