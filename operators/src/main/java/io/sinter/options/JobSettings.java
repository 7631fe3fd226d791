package io.sinter.options;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.options.OptionInForce.Source;
import io.sinter.table.SinterOptions;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/**
 * The options that come from outside a table, checked. Each is taken from the first of: the
 * command, the table, its nearest namespace, the first policy that matches it, and the job.
 */
@Internal
public record JobSettings(
    Map<String, String> job, List<PatternPolicy> policies, Map<String, String> command)
    implements Serializable {
  public static final String PREFIX = "sinter.";
  public static final String REQUEST_PREFIX = PREFIX + "request.";
  public static final String LAST_ERROR = PREFIX + "last-error";
  public static final String LAST_REQUEST = PREFIX + "last-request";
  public static final JobSettings NONE = new JobSettings(Map.of(), Map.of());

  public JobSettings {
    job = checked(job);
    policies = List.copyOf(policies);
    command = checked(command);
    refuseRewriteAll(job, "");
  }

  public JobSettings(Map<String, String> job, Map<String, String> command) {
    this(job, List.of(), command);
  }

  private static Map<String, String> checked(Map<String, String> options) {
    Map<String, String> result = new HashMap<>();
    options.forEach(
        (typed, value) -> {
          String key = typed.strip().toLowerCase(Locale.ROOT);
          key = key.startsWith(PREFIX) ? key.substring(PREFIX.length()) : key;
          OptionParser.parse("", key, value);
          result.put(key, value);
        });
    return Map.copyOf(result);
  }

  static void refuseRewriteAll(Map<String, String> options, String prefix) {
    String key = SinterOptions.REWRITE_ALL.key();
    String value = options.get(key);
    if (value != null && OptionParser.parse(prefix, key, value).equals(true)) {
      throw SinterException.badInput(
          ("Option '%s%s' cannot be a standing policy, because it would rewrite the table for"
                  + " ever. Use: sinter compact TABLE --set rewrite-all=true")
              .formatted(prefix, key));
    }
  }

  /** The size of each process's key cache, which is no table's to choose. */
  public long keyCacheBytes() {
    return resolve(Map.of()).keyCacheBytes();
  }

  /** Refuses what makes sense for one run only, and a lifetime that no table could use. */
  public void checkContinuous() {
    refuseRewriteAll(command, "");
    String column = SinterOptions.ROW_TTL_COLUMN.key();
    boolean policiesName =
        policies.stream().anyMatch(policy -> policy.options().containsKey(column));
    if (!policiesName) {
      checkRowTtl(Map.of(), "");
    }
    for (PatternPolicy policy : policies) {
      if (policy.options().containsKey(SinterOptions.ROW_TTL.key())) {
        checkRowTtl(policy.options(), " in the policy for " + policy.tables());
      }
    }
  }

  private void checkRowTtl(Map<String, String> policy, String where) {
    OptionLayers layers = new OptionLayers();
    List.of(job, policy, command).forEach(options -> layers.add(Source.JOB, "", options));
    TablePolicy all = layers.policy(Map.of(), Set.of());
    if (!all.rowTtl().isZero() && all.rowTtlColumn().isEmpty()) {
      throw SinterException.badInput("Option 'row-ttl'" + where + " needs 'row-ttl-column' too");
    }
  }

  /** The policy of a table. Bad properties are left out, and listed in it. */
  public TablePolicy resolve(TableView table) {
    return layers(table).policy(table.properties(), command.keySet());
  }

  /** For work that sizes no file, and so must not fail on the table's own target size. */
  public TablePolicy resolveUnsized(TableView table) {
    return layers(table).policy(Map.of(), command.keySet());
  }

  /**
   * For a table of which only these properties are known, so that no namespace or policy counts.
   */
  public TablePolicy resolve(Map<String, String> properties) {
    return layers(null, Map.of(), properties).policy(properties, command.keySet());
  }

  public TablePolicy resolveUnsized(Map<String, String> properties) {
    return layers(null, Map.of(), properties).policy(Map.of(), command.keySet());
  }

  /** What is wrong with the properties of one namespace. */
  public static List<String> mistakesIn(Namespace namespace, Map<String, String> properties) {
    return NONE.layers(null, Map.of(namespace, properties), Map.of())
        .policy(Map.of(), Set.of())
        .mistakes();
  }

  /** Every option's value for the table, and where it comes from. */
  public List<OptionInForce> inForce(TableView table) {
    return layers(table).inForce(table.properties(), command.keySet());
  }

  private OptionLayers layers(TableView table) {
    return layers(table.name(), table.namespaceProperties(), table.properties());
  }

  private OptionLayers layers(
      @Nullable TableName table,
      Map<Namespace, Map<String, String>> namespaces,
      Map<String, String> properties) {
    OptionLayers layers = new OptionLayers();
    layers.add(Source.JOB, "", job);
    policies.stream()
        .filter(policy -> table != null && policy.matches(table))
        .findFirst()
        .ifPresent(
            policy ->
                layers.add(
                    Source.POLICY, StringUtils.join(policy.tables(), ", "), policy.options()));
    namespaces.forEach((name, its) -> layers.addProperties(Source.NAMESPACE, name.toString(), its));
    layers.addProperties(Source.TABLE, "", properties);
    layers.add(Source.COMMAND, "", command);
    return layers;
  }
}
