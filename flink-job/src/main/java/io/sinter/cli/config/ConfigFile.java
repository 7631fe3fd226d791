package io.sinter.cli.config;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.options.PatternPolicy;
import io.sinter.text.TextFile;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The job's YAML file. Nested keys are joined with dots, and values are the text as typed. */
@Internal
public record ConfigFile(
    Map<String, String> catalog,
    Map<String, String> options,
    List<PatternPolicy> policies,
    List<String> tables,
    @Nullable Integer parallelism,
    Map<String, String> flink) {
  static final int MAX_BYTES = 1 << 20;
  private static final int MAX_SECRET_BYTES = 64 << 10;

  /** An escaped opening, a variable, a file, or an opening that is neither. */
  private static final Pattern REFERENCE =
      Pattern.compile("\\$\\$\\{|\\$\\{(?:([A-Za-z_]\\w{0,127})}|file:([^}]{1,4096})})?");

  public ConfigFile {
    catalog = Map.copyOf(catalog);
    options = Map.copyOf(options);
    policies = List.copyOf(policies);
    tables = List.copyOf(tables);
    flink = Map.copyOf(flink);
  }

  /**
   * Reads the file, and fills in the secrets that its catalog values refer to.
   *
   * @throws SinterException naming the line and the cause, but never a value
   */
  public static ConfigFile read(Path file) {
    return read(file, System.getenv());
  }

  static ConfigFile read(Path file, Map<String, String> environment) {
    String what = "config file " + file;
    ConfigFile typed = ConfigYaml.parse(TextFile.read(file, what, MAX_BYTES), what);
    return new ConfigFile(
        withSecrets(typed.catalog, environment),
        typed.options,
        typed.policies,
        typed.tables,
        typed.parallelism,
        typed.flink);
  }

  /**
   * Replaces {@code ${NAME}} in catalog values with that environment variable, and {@code
   * ${file:/path}} with the file's text. What is brought in is not expanded again.
   */
  public static Map<String, String> withSecrets(Map<String, String> catalog) {
    return withSecrets(catalog, System.getenv());
  }

  private static Map<String, String> withSecrets(
      Map<String, String> catalog, Map<String, String> environment) {
    Map<String, String> result = new HashMap<>();
    catalog.forEach(
        (key, value) ->
            result.put(
                key,
                REFERENCE
                    .matcher(value)
                    .replaceAll(
                        match -> Matcher.quoteReplacement(secret(key, match, environment)))));
    return result;
  }

  private static String secret(String key, MatchResult reference, Map<String, String> environment) {
    String property = "catalog property " + ConfigYaml.safe(key);
    String variable = reference.group(1);
    String file = reference.group(2);
    if (variable != null) {
      String value = environment.get(variable);
      if (value == null) {
        throw TextFile.refusal(property, "the environment variable " + variable + " is not set");
      }
      return value;
    } else if (file != null) {
      String what = "file " + file + " for " + property;
      try {
        // Editors and echo end a file with a line break, which is no part of the secret.
        return StringUtils.stripEnd(TextFile.read(Path.of(file), what, MAX_SECRET_BYTES), "\r\n");
      } catch (InvalidPathException invalid) {
        throw TextFile.refusal(what, "it is not a path");
      }
    } else if (reference.group().startsWith("$$")) {
      return "${";
    }
    throw TextFile.refusal(
        property, "write ${NAME} or ${file:/path}, or $${ for the characters themselves");
  }

  /** The catalog's and Flink's values may be credentials. */
  @Override
  public String toString() {
    return "ConfigFile[tables=" + tables + "]";
  }
}
