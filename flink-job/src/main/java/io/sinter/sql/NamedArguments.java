package io.sinter.sql;

import io.sinter.error.SinterException;
import io.sinter.text.SpellingSuggestions;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.procedures.Procedure;

/** Flink ignores an argument that it does not know, so a misspelt limit would not hold. */
final class NamedArguments {
  private NamedArguments() {}

  /** Refuses a call of one of the procedures that names an argument wrongly or twice. */
  static void check(String sql, Map<String, Procedure> procedures) {
    if (!StringUtils.startsWithIgnoreCase(sql, "CALL")) {
      return;
    }
    List<String> words =
        SqlTokens.in(sql).map(token -> StringUtils.unwrap(token.group(), '`')).toList();
    int open = words.indexOf("(");
    Procedure procedure =
        open > 3 && words.get(open - 3).equalsIgnoreCase("sys")
            ? procedures.get(words.get(open - 1).toLowerCase(Locale.ROOT))
            : null;
    Set<String> seen = new HashSet<>();
    for (int i = open + 1; procedure != null && i + 2 < words.size(); i++) {
      if (words.get(i + 1).equals("=") && words.get(i + 2).equals(">")) {
        check(words.get(i), names(procedure), seen);
      }
    }
  }

  private static void check(String name, List<String> known, Set<String> seen) {
    if (!known.contains(name)) {
      throw SinterException.badInput(
          "there is no argument '%s'. Did you mean '%s'?"
              .formatted(
                  StringUtils.abbreviate(name, 80), SpellingSuggestions.nearest(name, known)));
    } else if (!seen.add(name)) {
      throw SinterException.badInput("argument '" + name + "' is given twice");
    }
  }

  private static List<String> names(Procedure procedure) {
    return Arrays.stream(procedure.getClass().getMethods())
        .flatMap(method -> Arrays.stream(method.getParameters()))
        .flatMap(parameter -> Stream.ofNullable(parameter.getAnnotation(ArgumentHint.class)))
        .map(ArgumentHint::name)
        .filter(name -> !name.equals(ProcedureEnvironment.MISSPELT))
        .toList();
  }
}
