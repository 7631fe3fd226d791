package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.schedule.request.Goal;
import io.sinter.schedule.request.Layout;
import org.jspecify.annotations.Nullable;

/** Packs all of a table's small files, or sorts its rows. */
@Internal
public final class Optimize {
  private Optimize() {}

  /**
   * Optimizes the partitions that a predicate selects.
   *
   * @param layout null to bin-pack
   */
  public static PassResult run(
      Passes passes,
      TableName name,
      @Nullable String where,
      @Nullable Layout layout,
      boolean dryRun) {
    return passes.run(passes.load(name), new Goal(Goal.Verb.OPTIMIZE, where, layout, null), dryRun);
  }
}
