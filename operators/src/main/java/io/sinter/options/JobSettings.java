package io.sinter.options;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.table.SinterOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableProperties;

/**
 * The options that come from outside a table, checked. The command beats the table's properties,
 * which beat the job.
 */
@Internal
public record JobSettings(Map<String, String> job, Map<String, String> command)
    implements Serializable {
  public static final String PREFIX = "sinter.";
  public static final String REQUEST_PREFIX = PREFIX + "request.";
  public static final String LAST_ERROR = PREFIX + "last-error";
  public static final String LAST_REQUEST = PREFIX + "last-request";
  public static final JobSettings NONE = new JobSettings(Map.of(), Map.of());

  /** Whoever set one of these meant to hold work back, so a value that is unclear does too. */
  private static final Set<String> BRAKES =
      Set.of(
          SinterOptions.ENABLED.key(),
          SinterOptions.PAUSE_UNTIL.key(),
          SinterOptions.DAILY_BUDGET.key());

  public JobSettings {
    job = checked(job);
    command = checked(command);
    refuseRewriteAll(job, "");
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

  private static void refuseRewriteAll(Map<String, String> options, String prefix) {
    String key = SinterOptions.REWRITE_ALL.key();
    String value = options.get(key);
    if (value != null && OptionParser.parse(prefix, key, value).equals(true)) {
      throw SinterException.badInput(
          ("Option '%s%s' cannot be a standing policy, because it would rewrite the table for"
                  + " ever. Use: sinter compact TABLE --set rewrite-all=true")
              .formatted(prefix, key));
    }
  }

  /** The job's credentials may delete files that whoever can alter the table may not. */
  private static void refuseVacuum(String key) {
    if (key.startsWith("vacuum")) {
      throw SinterException.badInput(
          "Table property '%s%s' is ignored: only the job's configuration can schedule a vacuum"
              .formatted(PREFIX, StringUtils.abbreviate(key, 80)));
    }
  }

  private static void refuseKeyCache(String key) {
    if (key.equals(SinterOptions.KEY_CACHE_SIZE.key())) {
      throw SinterException.badInput(
          "Table property '%s%s' is ignored: all tables share the cache, so set it for the job"
              .formatted(PREFIX, key));
    }
  }

  /** The size of each process's key cache, which is no table's to choose. */
  public long keyCacheBytes() {
    return resolve(Map.of()).keyCacheBytes();
  }

  /** Refuses what makes sense for one run only. */
  public void checkContinuous() {
    refuseRewriteAll(command, "");
  }

  /** The policy of a table with these properties. Bad ones are left out, and listed in it. */
  public TablePolicy resolve(Map<String, String> properties) {
    Map<String, Object> values = new HashMap<>();
    List<String> mistakes = new ArrayList<>();
    boolean held = false;
    job.forEach((key, value) -> values.put(key, OptionParser.parse("", key, value)));
    for (Map.Entry<String, String> property : new TreeMap<>(properties).entrySet()) {
      String name = property.getKey().toLowerCase(Locale.ROOT);
      if (isOption(name)) {
        String key = name.substring(PREFIX.length());
        try {
          refuseRewriteAll(Map.of(key, property.getValue()), PREFIX);
          refuseVacuum(key);
          refuseKeyCache(key);
          values.put(key, OptionParser.parse(PREFIX, key, property.getValue()));
        } catch (SinterException e) {
          mistakes.add(e.getMessage());
          held |= BRAKES.contains(key) && !command.containsKey(key);
        }
      }
    }
    command.forEach((key, value) -> values.put(key, OptionParser.parse("", key, value)));
    String branch = SinterOptions.BRANCH.key();
    String target = SinterOptions.PUBLISH_TO.key();
    Object source = values.getOrDefault(branch, SinterOptions.BRANCH.defaultValue());
    if (values.remove(target, source)) {
      mistakes.add(
          "Options '%s' and '%s' both name '%s'. The first must be the branch that is written to"
              .formatted(branch, target, StringUtils.abbreviate(source.toString(), 80)));
      // Such a command would commit to a branch that is published, or publish nothing.
      held |= command.containsKey(branch) || command.containsKey(target);
    }
    return new TablePolicy(values, command.keySet(), properties, mistakes, held);
  }

  /** For work that sizes no file, and so must not fail on the table's own target size. */
  public TablePolicy resolveUnsized(Map<String, String> properties) {
    Map<String, String> rest = new HashMap<>(properties);
    rest.remove(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES);
    return resolve(rest);
  }

  private static boolean isOption(String property) {
    return property.startsWith(PREFIX)
        && !property.startsWith(REQUEST_PREFIX)
        && !property.equals(LAST_ERROR)
        && !property.equals(LAST_REQUEST);
  }
}
