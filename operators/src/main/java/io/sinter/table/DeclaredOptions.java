package io.sinter.table;

import io.sinter.Internal;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** Lists the {@link SinterOptions} for Sinter's other packages, without adding to that API. */
@Internal
public final class DeclaredOptions {
  private DeclaredOptions() {}

  public static List<ConfigOption<?>> all() {
    return SinterOptions.all();
  }

  public static Class<?> type(ConfigOption<?> option) {
    return SinterOptions.type(option);
  }
}
