package io.sinter.sql;

import io.sinter.error.SinterException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads Delta Lake's maintenance statements as calls of the procedures that do the same. */
final class DeltaSyntax {
  private static final Map<String, String> USAGE =
      Map.of(
          "REORG",
          "REORG [TABLE] t [WHERE ...] APPLY (PURGE | CHECKPOINT | UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = n))",
          "OPTIMIZE",
          "OPTIMIZE t [WHERE ...] [TO CURRENT SPEC] [ZORDER BY (column, ...)]",
          "VACUUM",
          "VACUUM t [RETAIN n HOURS] [FORCE] [DRY RUN]",
          "RESTORE",
          "RESTORE [TABLE] t [TO] VERSION AS OF id | TIMESTAMP AS OF 'time'",
          "DELETE",
          "DELETE FROM t WHERE ...",
          "FSCK",
          "FSCK REPAIR TABLE t [DRY RUN]");

  /**
   * A procedure and its arguments.
   *
   * @param table the parts of its name; none if it is given by its directory
   * @param arguments SQL literals, by name
   */
  record Call(String procedure, List<String> table, Map<String, String> arguments) {
    /**
     * The statement, for a procedure of this catalog, and a table's name as the catalog knows it.
     */
    String toSql(String catalog, @Nullable String name) {
      Map<String, String> all = new LinkedHashMap<>(arguments);
      Optional.ofNullable(name).ifPresent(text -> all.put("table", literal(text)));
      return all.entrySet().stream()
          .map(each -> "`" + each.getKey() + "` => " + each.getValue())
          .collect(
              Collectors.joining(
                  ", ", "CALL `" + catalog.replace("`", "``") + "`.sys.`" + procedure + "`(", ")"));
    }
  }

  private final String sql;
  private final List<MatchResult> tokens;
  private final String verb;
  private final List<String> table = new ArrayList<>();
  private final Map<String, String> arguments = new LinkedHashMap<>();
  private int next = 1;

  private DeltaSyntax(String sql, String verb) {
    this.sql = sql;
    this.tokens = SqlTokens.in(sql).toList();
    this.verb = verb;
  }

  /** Empty if the statement is not one of Delta's. */
  static Optional<Call> parse(String sql) {
    return SqlTokens.in(sql)
        .findFirst()
        .map(first -> first.group().toUpperCase(Locale.ROOT))
        .filter(USAGE::containsKey)
        .map(verb -> new DeltaSyntax(sql, verb).call());
  }

  /**
   * A change of a table's properties.
   *
   * @param target only its table counts
   */
  record Alteration(Call target, Map<String, String> set, Set<String> reset) {}

  /** Empty unless the statement sets or resets properties, in Flink's words or in Spark's. */
  static Optional<Alteration> parseAlteration(String sql) {
    if (SqlTokens.in(sql)
        .findFirst()
        .filter(first -> first.group().equalsIgnoreCase("ALTER"))
        .isEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(new DeltaSyntax(sql, "ALTER").alteration());
    } catch (SinterException leftToFlink) {
      return Optional.empty();
    }
  }

  private Alteration alteration() {
    expect(isAt("TABLE"));
    table();
    boolean sets = take("SET");
    expect(sets || take("RESET") || take("UNSET"));
    take("TBLPROPERTIES");
    expect(take("("));
    Map<String, String> properties = new LinkedHashMap<>();
    do {
      String key = string();
      expect(!sets || take("="));
      properties.put(key, sets ? string() : "");
    } while (take(","));
    expect(take(")") && next == tokens.size());
    return new Alteration(
        new Call("", table, arguments),
        sets ? properties : Map.of(),
        sets ? Set.of() : properties.keySet());
  }

  private String string() {
    expect(isString());
    return SqlTokens.unquote(token());
  }

  private Call call() {
    String procedure =
        switch (verb) {
          case "REORG" -> reorg();
          case "OPTIMIZE" -> optimize();
          case "VACUUM" -> vacuum();
          case "RESTORE" -> restore();
          case "DELETE" -> delete();
          default -> fsck();
        };
    if (take("DRY", "RUN")) {
      arguments.put("dry_run", "TRUE");
    }
    expect(next == tokens.size());
    return new Call(procedure, table, arguments);
  }

  private String reorg() {
    table();
    where("APPLY", "(");
    expect(take("APPLY", "("));
    if (take("PURGE", ")")) {
      return "purge";
    } else if (arguments.containsKey("where")) {
      throw SinterException.badInput("REORG takes WHERE only with APPLY (PURGE)");
    } else if (take("CHECKPOINT", ")")) {
      return "checkpoint";
    }
    expect(take("UPGRADE", "UNIFORM", "(", "ICEBERG_COMPAT_VERSION", "="));
    arguments.put("format_version", digits(9));
    expect(take(")", ")"));
    force();
    return "upgrade";
  }

  private String optimize() {
    table();
    where("ZORDER", "BY");
    toCurrentSpec();
    if (take("ZORDER", "BY")) {
      boolean enclosed = take("(");
      List<String> columns = new ArrayList<>();
      do {
        columns.add(String.join(".", name()));
      } while (take(","));
      expect(!enclosed || take(")"));
      arguments.put("zorder_by", literal(String.join(",", columns)));
    }
    toCurrentSpec();
    return "optimize";
  }

  private void toCurrentSpec() {
    if (take("TO", "CURRENT", "SPEC")) {
      arguments.put("to_current_spec", "TRUE");
    }
  }

  private String vacuum() {
    table();
    if (take("RETAIN")) {
      arguments.put("retain_hours", digits(9));
      expect(take("HOURS") || take("HOUR"));
    }
    force();
    return "vacuum";
  }

  private void force() {
    if (take("FORCE")) {
      arguments.put("force", "TRUE");
    }
  }

  private String restore() {
    table();
    take("TO");
    if (take("VERSION", "AS", "OF")) {
      arguments.put("version", isString() ? token() : literal((take("-") ? "-" : "") + digits(19)));
    } else {
      expect(take("TIMESTAMP", "AS", "OF"));
      take("TIMESTAMP");
      expect(isString());
      arguments.put("timestamp", token());
    }
    return "restore";
  }

  private String delete() {
    expect(take("FROM"));
    table();
    // The procedure refuses an empty predicate, and a table of another catalog never gets there.
    arguments.put("where", "''");
    where("DRY", "RUN");
    return "delete";
  }

  private String fsck() {
    expect(take("REPAIR", "TABLE"));
    table();
    arguments.put("repair", "TRUE");
    return "fsck";
  }

  /** A name, a directory in quotes, or a directory as Spark writes it: {@code delta.`/path`}. */
  private void table() {
    take("TABLE");
    if (isString()) {
      arguments.put("table", token());
      return;
    }
    List<String> parts = name();
    String last = parts.get(parts.size() - 1);
    if (last.contains("/") && parts.size() <= 2) {
      arguments.put("table", literal(last));
    } else {
      expect(parts.size() <= 3);
      table.addAll(parts);
    }
  }

  private List<String> name() {
    List<String> parts = new ArrayList<>();
    do {
      expect(
          next < tokens.size() && tokens.get(next).group().matches("(?s)`.+`|[\\p{L}\\p{N}_$]+"));
      parts.add(SqlTokens.unquote(token()));
    } while (take("."));
    return parts;
  }

  /** Takes the predicate as it was typed, up to the given words or another clause. */
  private void where(String... end) {
    if (take("WHERE")) {
      int first = next;
      while (next < tokens.size()
          && !isAt(end)
          && !isAt("DRY", "RUN")
          && !isAt("TO", "CURRENT", "SPEC")) {
        next++;
      }
      expect(next > first);
      arguments.put(
          "where", literal(sql.substring(tokens.get(first).start(), tokens.get(next - 1).end())));
    }
  }

  private String digits(int most) {
    expect(next < tokens.size() && tokens.get(next).group().matches("\\d{1," + most + "}"));
    return token();
  }

  private boolean isString() {
    return next < tokens.size() && tokens.get(next).group().matches("(?s)'.*'");
  }

  private String token() {
    return tokens.get(next++).group();
  }

  private boolean isAt(String... words) {
    return next + words.length <= tokens.size()
        && IntStream.range(0, words.length)
            .allMatch(i -> tokens.get(next + i).group().equalsIgnoreCase(words[i]));
  }

  private boolean take(String... words) {
    boolean found = isAt(words);
    next += found ? words.length : 0;
    return found;
  }

  private void expect(boolean found) {
    if (!found) {
      String at =
          next < tokens.size()
              ? "'" + StringUtils.abbreviate(tokens.get(next).group(), 40) + "'"
              : "the end";
      throw SinterException.badInput("did not expect " + at + ". Write " + USAGE.get(verb));
    }
  }

  private static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
