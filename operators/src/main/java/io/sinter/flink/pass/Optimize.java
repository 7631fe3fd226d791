package io.sinter.flink.pass;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.schedule.request.RequestedOrder;
import org.jspecify.annotations.Nullable;

/** Packs all of a table's small files, sorts its rows, or moves them into the current spec. */
@Internal
public final class Optimize {
  private Optimize() {}

  /**
   * Optimizes the partitions that a predicate selects.
   *
   * @param order null to bin-pack
   */
  public static PassResult run(
      PassRunner passRunner,
      TableName name,
      @Nullable String where,
      @Nullable RequestedOrder order,
      boolean toCurrentSpec,
      boolean dryRun) {
    return passRunner.run(
        passRunner.load(name),
        new CompactionRequest(
            CompactionRequest.Verb.OPTIMIZE, where, order, toCurrentSpec, null, null),
        dryRun);
  }
}
