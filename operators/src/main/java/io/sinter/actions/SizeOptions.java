package io.sinter.actions;

import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.table.SinterOptions;
import java.util.HashMap;
import java.util.Map;

/** Sinter's sizes may have units, such as {@code 64MB}, which Iceberg's planners cannot read. */
final class SizeOptions {
  private static final String TARGET = SinterOptions.TARGET_FILE_SIZE_BYTES.key();
  private static final String GROUP = SinterOptions.MAX_FILE_GROUP_SIZE_BYTES.key();

  private SizeOptions() {}

  static Map<String, String> inBytes(Map<String, String> options) {
    Map<String, String> sizes = new HashMap<>(options);
    sizes.keySet().removeIf(key -> !key.equals(TARGET) && !key.equals(GROUP));
    TablePolicy parsed = new JobSettings(Map.of(), sizes).resolve(Map.of());
    Map<String, String> plain = new HashMap<>(options);
    plain.replace(TARGET, String.valueOf(parsed.targetFileBytes()));
    plain.replace(GROUP, String.valueOf(parsed.maxGroupBytes()));
    return plain;
  }
}
