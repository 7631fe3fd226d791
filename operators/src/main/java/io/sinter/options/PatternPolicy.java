package io.sinter.options;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.table.SinterOptions;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** An entry of the job's {@code policies}: options for the tables that some patterns match. */
@Internal
public record PatternPolicy(List<TableName> tables, Map<String, String> options)
    implements Serializable {
  public PatternPolicy {
    tables = List.copyOf(tables);
    options = new JobSettings(options, Map.of()).job();
    if (options.containsKey(SinterOptions.KEY_CACHE_SIZE.key())) {
      throw SinterException.badInput(
          "A policy cannot set 'key-cache-size': all tables share the cache, so set it under options");
    }
  }

  boolean matches(TableName table) {
    return tables.stream().anyMatch(pattern -> pattern.matches(table));
  }
}
