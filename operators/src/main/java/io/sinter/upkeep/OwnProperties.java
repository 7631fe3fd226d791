package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.delta.DeltaOperations;
import io.sinter.error.SinterException;
import io.sinter.options.JobSettings;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Sets and resets Sinter's properties of a table that no Flink catalog can alter. */
@Internal
public final class OwnProperties {
  private OwnProperties() {}

  public static void alter(UpkeepTarget target, Map<String, String> set, Set<String> reset) {
    Stream.concat(set.keySet().stream(), reset.stream())
        .filter(
            key ->
                !key.toLowerCase(Locale.ROOT).startsWith(JobSettings.PREFIX)
                    || key.equals(DeltaOperations.UNIFORM))
        .findAny()
        .ifPresent(
            key -> {
              throw SinterException.badInput(
                  "Cannot change '%s' of %s: only Sinter's options and requests can be changed here"
                      .formatted(StringUtils.abbreviate(key, 80), target.name()));
            });
    MetadataCommit.editProperties(
        target.table(),
        target.backoff(),
        properties -> {
          properties.putAll(set);
          properties.keySet().removeAll(reset);
        });
  }
}
