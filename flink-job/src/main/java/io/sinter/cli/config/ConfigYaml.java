package io.sinter.cli.config;

import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.options.JobSettings;
import io.sinter.options.PatternPolicy;
import io.sinter.text.SpellingSuggestions;
import io.sinter.text.TextFile;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * Reads the job's YAML as a tree of text, so that 0755 and NO stay what was typed and no object is
 * ever constructed. The library's messages quote the file, so none of them is passed on.
 */
final class ConfigYaml {
  private static final List<String> SECTIONS =
      List.of("catalog", "options", "policies", "tables", "parallelism", "flink");
  private static final List<String> POLICY_KEYS = List.of("tables", "options");
  private static final int MAX_DEPTH = 16;

  /** Aliases can multiply a small file. */
  private static final int MAX_KEYS = 10_000;

  /** Flink's own ceiling on the parallelism of an operator. */
  private static final int MAX_PARALLELISM = 32_768;

  /** Pasted from a web page as indentation or after a key, it would become part of the key. */
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("(?m)^ *+(-|[\\w.-]++:)?\u00a0");

  private final String what;
  private final Map<String, Integer> firstLines = new HashMap<>();
  private final Map<String, String> catalog = new HashMap<>();
  private final Map<String, String> options = new HashMap<>();
  private final Map<String, String> flink = new HashMap<>();
  private final List<PatternPolicy> policies = new ArrayList<>();
  private final List<String> tables = new ArrayList<>();
  private @Nullable Integer parallelism;
  private int keys;

  private ConfigYaml(String what) {
    this.what = what;
  }

  static ConfigFile parse(String text, String what) {
    if (text.isBlank()) {
      // Most likely a failed copy, and going on would mean another catalog.
      throw TextFile.refusal(what, "it is empty");
    }
    ConfigYaml file = new ConfigYaml(what);
    for (Node document : file.documents(text)) {
      if (!isEmpty(document)) {
        file.entries(document, "the file").forEach(file::readSection);
      }
    }
    return new ConfigFile(
        file.catalog, file.options, file.policies, file.tables, file.parallelism, file.flink);
  }

  private List<Node> documents(String text) {
    LoaderOptions limits = new LoaderOptions();
    limits.setNestingDepthLimit(MAX_DEPTH);
    List<Node> documents = new ArrayList<>();
    Matcher pasted = NO_BREAK_SPACE.matcher(text);
    if (pasted.find()) {
      throw TextFile.refusal(
          what,
          StringUtils.countMatches(text.substring(0, pasted.end()), '\n') + 1L,
          "it has a no-break space. Type a plain one");
    }
    try {
      new Yaml(limits).composeAll(new StringReader(text)).forEach(documents::add);
      return documents;
    } catch (MarkedYAMLException syntax) {
      int line = syntax.getProblemMark().getLine() + 1;
      int start = syntax.getContextMark() == null ? line : syntax.getContextMark().getLine() + 1;
      String hint = hint(syntax.getContext() + " " + syntax.getProblem());
      throw TextFile.refusal(
          what, line, "it is not valid YAML" + (start < line ? " after line " + start : "") + hint);
    } catch (YAMLException other) {
      throw TextFile.refusal(
          what,
          "it has a control character, too many aliases, or over " + MAX_DEPTH + " levels of keys");
    }
  }

  private static String hint(String problem) {
    if (problem.contains("TAB")) {
      return ". Indent with spaces, not tabs";
    } else if (problem.contains("quoted scalar")) {
      return ". Close the quote; put a value that holds a backslash in single quotes";
    } else if (StringUtils.containsAny(problem, "alias", "anchor", "tag", "any token")) {
      return ". Put a value that starts with *, &, !, % or @ in single quotes";
    }
    return ". Check the indentation, that each key ends in a colon and a space, and that any"
        + " title starts with #";
  }

  private void readSection(NodeTuple entry) {
    String typed = key(entry);
    String name = typed.toLowerCase(Locale.ROOT);
    if (!SECTIONS.contains(name)) {
      throw refusal(
          entry.getKeyNode(),
          "unknown key %s. Did you mean '%s'? The top-level keys are %s"
              .formatted(
                  safe(typed),
                  SpellingSuggestions.nearest(name, SECTIONS),
                  String.join(", ", SECTIONS)));
    }
    claim(name, entry);
    Node value = entry.getValueNode();
    if (isEmpty(value)) {
      return;
    }
    switch (name) {
      case "tables" -> readTables(value);
      case "policies" -> readPolicies(value);
      case "parallelism" -> parallelism = parallelism(value);
      default -> flatten(name, "", value, 1);
    }
  }

  private void readTables(Node value) {
    if (value instanceof SequenceNode list) {
      list.getValue().stream()
          .filter(item -> !isEmpty(item))
          .forEach(item -> tables.add(text(item, "each of tables")));
    } else {
      tables.addAll(List.of(StringUtils.stripAll(StringUtils.split(text(value, "tables"), ','))));
    }
  }

  private void readPolicies(Node value) {
    if (!(value instanceof SequenceNode list)) {
      throw refusal(value, "policies must be a list. Begin each with a dash: - tables: [db.*]");
    }
    for (Node item : list.getValue()) {
      if (!isEmpty(item)) {
        // A policy is a small file of its own, and its keys count against this one's limit.
        ConfigYaml policy = new ConfigYaml(what);
        policy.keys = keys;
        policies.add(policy.readPolicy(item));
        keys = policy.keys;
      }
    }
  }

  private PatternPolicy readPolicy(Node policy) {
    for (NodeTuple entry : entries(policy, "each of policies")) {
      if (!POLICY_KEYS.contains(key(entry).toLowerCase(Locale.ROOT))) {
        throw refusal(
            entry.getKeyNode(),
            "a policy has only tables and options, not %s. Indent an option under options"
                .formatted(safe(key(entry))));
      }
      readSection(entry);
    }
    keys += tables.size();
    if (keys > MAX_KEYS) {
      throw refusal(policy, "it has more than " + MAX_KEYS + " keys");
    } else if (tables.isEmpty() || !firstLines.containsKey("options")) {
      // With a stray dash, half a policy would shield its tables from the whole ones after it.
      throw refusal(
          policy,
          "a policy needs both tables and options, after one dash. For no options, write options: {}");
    }
    try {
      return new PatternPolicy(tables.stream().map(TableName::parse).toList(), options);
    } catch (SinterException invalid) {
      throw refusal(policy, String.valueOf(invalid.getMessage()));
    }
  }

  private int parallelism(Node value) {
    String text = text(value, "parallelism").strip();
    int number = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    if (number < 1 || number > MAX_PARALLELISM) {
      throw refusal(value, "parallelism must be a whole number from 1 to " + MAX_PARALLELISM);
    }
    return number;
  }

  private void flatten(String section, String prefix, Node map, int depth) {
    if (depth > MAX_DEPTH) {
      throw refusal(map, "an alias refers to itself, or keys nest over " + MAX_DEPTH + " levels");
    }
    for (NodeTuple entry : entries(map, section)) {
      if (++keys > MAX_KEYS) {
        throw refusal(map, "it has more than " + MAX_KEYS + " keys");
      } else if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
        throw refusal(entry.getKeyNode(), "merging with << is not supported. Write the keys out");
      }
      String key = prefix + key(entry);
      if (entry.getValueNode() instanceof MappingNode nested) {
        flatten(section, key + ".", nested, depth + 1);
      } else {
        put(section, key, entry);
      }
    }
  }

  private void put(String section, String key, NodeTuple entry) {
    Node node = entry.getValueNode();
    if (isIndentedSection(section, key)) {
      throw refusal(entry.getKeyNode(), safe(key) + " is a top-level key. Remove its indentation");
    }
    String value =
        section.equals("flink") && node instanceof SequenceNode list
            ? list.getValue().stream()
                .map(item -> text(item, safe(key)))
                .collect(Collectors.joining(";"))
            : text(node, safe(key));
    if (section.equals("options")) {
      String name = checkedOption(key, value, entry);
      claim("options." + name, entry);
      options.put(name, value);
    } else {
      String name = section.equals("catalog") ? catalogKey(key) : key;
      claim(section + "." + name, entry);
      (section.equals("catalog") ? catalog : flink).put(name, value);
    }
  }

  /** A catalog takes any key, so it would silently swallow a section that is indented under it. */
  private static boolean isIndentedSection(String section, String key) {
    String name = key.toLowerCase(Locale.ROOT);
    return name.equals("tables")
        || name.equals("policies")
        || name.startsWith("options.")
        || (name.equals("parallelism") && !section.equals("flink"));
  }

  /**
   * Iceberg's own keys are lower case. Dotted ones, such as jdbc.useSSL, pass to others as typed.
   */
  private static String catalogKey(String key) {
    return key.contains(".") ? key : key.toLowerCase(Locale.ROOT);
  }

  private String checkedOption(String key, String value, NodeTuple entry) {
    try {
      return new JobSettings(Map.of(key, value), Map.of()).job().keySet().iterator().next();
    } catch (SinterException invalid) {
      // Within braces, a comma ends the value.
      String hint = value.contains("(") && !value.contains(")") ? ". Put it in single quotes" : "";
      throw refusal(
          entry.getKeyNode(),
          isSafe(key) ? invalid.getMessage() + hint : "unknown option " + safe(key));
    }
  }

  private void claim(String name, NodeTuple entry) {
    Integer first = firstLines.putIfAbsent(name, entry.getKeyNode().getStartMark().getLine() + 1);
    if (first != null) {
      throw refusal(entry.getKeyNode(), safe(name) + " is already set on line " + first);
    }
  }

  private List<NodeTuple> entries(Node node, String name) {
    if (node instanceof MappingNode map) {
      return map.getValue();
    }
    throw refusal(node, name + " must hold lines of key: value, with a space after the colon");
  }

  private String key(NodeTuple entry) {
    return text(entry.getKeyNode(), "a key").strip();
  }

  private String text(Node node, String name) {
    if (!(node instanceof ScalarNode scalar)) {
      throw refusal(node, name + " must be one value. Put it in single quotes");
    } else if (scalar.getTag().isSecondary() || isEmpty(node)) {
      throw refusal(
          node, name + " has no value. Put one that starts with #, & or ! in single quotes");
    }
    return scalar.getValue();
  }

  private static boolean isEmpty(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty();
  }

  /** With a colon or a space missing, a password ends up inside a key. */
  static String safe(String key) {
    return isSafe(key) ? "'" + key + "'" : "(not shown: it could hold a secret)";
  }

  private static boolean isSafe(String key) {
    return key.matches("[\\w.-]{1,80}");
  }

  private SinterException refusal(Node where, String cause) {
    return TextFile.refusal(what, where.getStartMark().getLine() + 1L, cause);
  }
}
