package io.sinter.options;

import static io.sinter.options.JobSettings.PREFIX;

import io.sinter.error.SinterException;
import io.sinter.options.OptionInForce.Source;
import io.sinter.table.DeclaredOptions;
import io.sinter.table.SinterOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.iceberg.TableProperties;

/** Lays one table's options over each other, from the job's up to the command's. */
final class OptionLayers {
  /** Whoever set one of these meant to hold work back, so a value that is unclear does too. */
  private static final Set<String> BRAKES =
      Set.of(
          SinterOptions.ENABLED.key(),
          SinterOptions.PAUSE_UNTIL.key(),
          SinterOptions.DAILY_BUDGET.key());

  private final Map<String, Object> values = new HashMap<>();
  private final Map<String, OptionInForce> written = new HashMap<>();
  private final List<String> mistakes = new ArrayList<>();

  /** The brakes whose last value was unclear. */
  private final Set<String> unclear = new HashSet<>();

  /** Adds options that have been checked. */
  void add(Source source, String origin, Map<String, String> options) {
    options.forEach(
        (key, text) ->
            put(new OptionInForce(key, text, source, origin), OptionParser.parse("", key, text)));
  }

  private void put(OptionInForce option, Object value) {
    values.put(option.key(), value);
    written.put(option.key(), option);
    unclear.remove(option.key());
  }

  /** Adds the options among a table's or a namespace's properties. Bad ones become mistakes. */
  void addProperties(Source source, String origin, Map<String, String> properties) {
    Set<String> unclearHere = new HashSet<>();
    for (Map.Entry<String, String> property : new TreeMap<>(properties).entrySet()) {
      String name = property.getKey().toLowerCase(Locale.ROOT);
      if (name.startsWith(PREFIX) && (source != Source.TABLE || !isControl(name))) {
        String key = name.substring(PREFIX.length());
        try {
          JobSettings.refuseRewriteAll(Map.of(key, property.getValue()), PREFIX);
          refuseIfTheJobs(source, key);
          put(
              new OptionInForce(key, property.getValue(), source, origin),
              OptionParser.parse(PREFIX, key, property.getValue()));
        } catch (SinterException e) {
          mistakes.add((origin.isEmpty() ? "" : "In namespace " + origin + ": ") + e.getMessage());
          unclearHere.add(key);
        }
      }
    }
    unclearHere.stream().filter(BRAKES::contains).forEach(unclear::add);
  }

  private static boolean isControl(String property) {
    return property.startsWith(JobSettings.REQUEST_PREFIX)
        || property.equals(JobSettings.LAST_ERROR)
        || property.equals(JobSettings.LAST_REQUEST);
  }

  /** The job's credentials may delete rows and files that whoever can set a property may not. */
  private static void refuseIfTheJobs(Source source, String key) {
    String why = null;
    if (key.startsWith("vacuum")) {
      why = "only the job's configuration can schedule a vacuum";
    } else if (key.startsWith(SinterOptions.ROW_TTL.key())) {
      why = "only the job's configuration can make rows expire";
    } else if (key.equals(SinterOptions.KEY_CACHE_SIZE.key())) {
      why = "all tables share the cache, so set it for the job";
    }
    if (why != null) {
      throw SinterException.badInput(
          "%s property '%s%s' is ignored: %s"
              .formatted(
                  StringUtils.capitalize(source.label()),
                  PREFIX,
                  StringUtils.abbreviate(key, 80),
                  why));
    }
  }

  /**
   * The result.
   *
   * @param properties the table's, for its own target size
   */
  TablePolicy policy(Map<String, String> properties, Set<String> commanded) {
    boolean held = !unclear.isEmpty();
    String branch = SinterOptions.BRANCH.key();
    String target = SinterOptions.PUBLISH_TO.key();
    Object source = values.getOrDefault(branch, SinterOptions.BRANCH.defaultValue());
    if (values.remove(target, source)) {
      written.remove(target);
      mistakes.add(
          "Options '%s' and '%s' both name '%s'. The first must be the branch that is written to"
              .formatted(branch, target, StringUtils.abbreviate(source.toString(), 80)));
      // Such a command would commit to a branch that is published, or publish nothing.
      held |= commanded.contains(branch) || commanded.contains(target);
    }
    return new TablePolicy(values, commanded, properties, mistakes, held);
  }

  /** Every option, in the order of the reference. */
  List<OptionInForce> inForce(Map<String, String> properties, Set<String> commanded) {
    MemorySize target = new MemorySize(policy(properties, commanded).targetFileBytes());
    List<OptionInForce> all = new ArrayList<>();
    for (ConfigOption<?> option : DeclaredOptions.all()) {
      boolean isTarget = option.equals(SinterOptions.TARGET_FILE_SIZE_BYTES);
      Object fallback = isTarget ? target : option.defaultValue();
      boolean isTables =
          isTarget && properties.containsKey(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES);
      all.add(
          written.getOrDefault(
              option.key(),
              new OptionInForce(
                  option.key(),
                  fallback == null ? null : OptionParser.format(fallback),
                  isTables ? Source.TABLE : Source.DEFAULT,
                  "")));
    }
    return all;
  }
}
