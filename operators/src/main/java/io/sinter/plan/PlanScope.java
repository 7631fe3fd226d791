package io.sinter.plan;

import io.sinter.Internal;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/**
 * What a plan is asked to achieve, beyond the table's policy.
 *
 * @param selected the files of the partitions to work on
 * @param movable the data files that may be rewritten
 * @param forced the data files that must be
 * @param purge rewrite exactly the files that have deleted rows, instead of tidying
 * @param packsAll pack small files together whatever their sizes
 */
@Internal
public record PlanScope(
    Predicate<ContentFile<?>> selected,
    Predicate<DataFile> movable,
    Predicate<DataFile> forced,
    boolean purge,
    boolean packsAll,
    WorkLimits limits) {
  /** Whatever the thresholds call for. */
  public static final PlanScope UPKEEP = upkeep(file -> true, WorkLimits.NONE);

  /** The same, as far as the files may be moved and the limits allow. */
  public static PlanScope upkeep(Predicate<DataFile> movable, WorkLimits limits) {
    return new PlanScope(file -> true, movable, file -> false, false, false, limits);
  }
}
