package io.sinter.sql;

import io.sinter.error.Problem;
import io.sinter.error.Secrets;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;

/**
 * Boils Flink's chains of exceptions down to one line without secrets, and says whose fault it was.
 */
final class SqlFailures {
  private static final Pattern SETS_PROPERTIES = Pattern.compile("(?i)CREATE|ALTER|SET");
  private static final Pattern POSITION = Pattern.compile("line (\\d{1,9}), column");
  private static final Pattern NOT_FOUND =
      Pattern.compile(
          "From line (\\d{1,9}), column (\\d{1,9}) to line \\1, column (\\d{1,9}): Object '.*' not found");

  /** Every property of the session, among which {@link Secrets} tells the secret ones by key. */
  private final Map<String, String> properties = new HashMap<>();

  SqlFailures(Map<String, String> catalog, Map<String, String> flink) {
    catalog.forEach(this::remember);
    flink.forEach(this::remember);
  }

  /** Notes each 'key' = 'value', even if malformed, since Flink's messages quote statements. */
  void remember(Statement statement) {
    if (!SETS_PROPERTIES.matcher(statement.text()).lookingAt()) {
      return;
    }
    String key = "";
    for (Iterator<MatchResult> all = SqlTokens.in(statement.text()).iterator(); all.hasNext(); ) {
      String token = all.next().group();
      if (!token.equals("=")) {
        if (key.startsWith("'")) {
          remember(key, SqlTokens.unquote(token));
        }
        key = token;
      }
    }
  }

  private void remember(String key, String value) {
    // Two catalogs may give one key different values.
    properties.put(key + " " + properties.size(), value);
  }

  SinterException explain(Statement statement, Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    Problem problem = Problem.of(failure);
    if (chain.stream().noneMatch(SinterException.class::isInstance)) {
      // The outer links of a failed job only say that it failed.
      boolean ran = chain.stream().anyMatch(JobExecutionException.class::isInstance);
      boolean typed = !ran && chain.stream().anyMatch(SqlFailures::blamesStatement);
      String root = brief(chain.get(chain.size() - 1));
      String outer = brief(failure);
      String cause = ran ? root : outer.contains(root) ? outer : outer + ": " + root;
      problem =
          new Problem(
              typed ? Code.BAD_INPUT : Code.FAILED,
              inScript(wholeName(Secrets.redact(cause, properties), statement), statement));
    }
    String message = "Cannot run " + statement + ": " + problem.message();
    return new Problem(problem.code(), Secrets.redact(message, properties)).toException();
  }

  private static boolean blamesStatement(Throwable link) {
    return link instanceof SqlParserException
        || link instanceof ValidationException
        || link instanceof org.apache.iceberg.exceptions.ValidationException
        || link instanceof UnsupportedOperationException
        || link instanceof IllegalArgumentException
        || link instanceof StackOverflowError
        || link.getClass().getSimpleName().matches(".*(NotExist|AlreadyExists?|NotEmpty)Exception")
        || StringUtils.startsWith(link.getMessage(), "Unsupported");
  }

  /** Flink goes on to list every token it expected, or every option of the table or catalog. */
  private static String brief(Throwable link) {
    if (link instanceof StackOverflowError) {
      return "it nests too deeply";
    }
    String message = StringUtils.defaultIfBlank(link.getMessage(), link.getClass().getSimpleName());
    for (String list :
        List.of(
            "Was expecting",
            "Table options are:",
            "Catalog options are:",
            "executeSql() only accepts")) {
      message = StringUtils.substringBefore(message, list);
    }
    return StringUtils.removeEnd(message.strip(), ".");
  }

  /** When db.t is missing, Flink says that db is. The position that it gives has the whole name. */
  private static String wholeName(String message, Statement statement) {
    Matcher at = NOT_FOUND.matcher(message);
    if (!at.find()) {
      return message;
    }
    String line =
        statement.text().lines().skip(Long.parseLong(at.group(1)) - 1).findFirst().orElse("");
    String name =
        StringUtils.substring(
            line, Integer.parseInt(at.group(2)) - 1, Integer.parseInt(at.group(3)));
    return "there is no table " + name;
  }

  /** Flink counts lines from the start of the statement. */
  private static String inScript(String message, Statement statement) {
    return POSITION
        .matcher(message)
        .replaceAll(
            at -> "line " + (Long.parseLong(at.group(1)) + statement.line() - 1) + ", column");
  }
}
