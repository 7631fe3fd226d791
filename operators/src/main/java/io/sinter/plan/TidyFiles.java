package io.sinter.plan;

import io.sinter.Internal;
import java.time.Instant;
import org.apache.commons.lang3.ObjectUtils;

/**
 * Data files of one partition that no plan can touch, summed up with their delete files. A table is
 * mostly such files, and their entries are not loaded.
 *
 * @param small how many are small, with too few others to be packed, or too many for one plan
 * @param liveBytes the size that a rewrite would leave
 * @param readCost as {@link ReadCost} counts it
 * @param lastForeignWrite when another writer last added one; the epoch if no option asks
 */
@Internal
public record TidyFiles(
    int files,
    long bytes,
    int small,
    int deleteFiles,
    long liveBytes,
    long readCost,
    Instant lastForeignWrite) {
  static final TidyFiles NONE = new TidyFiles(0, 0, 0, 0, 0, 0, Instant.EPOCH);

  TidyFiles plus(TidyFiles other) {
    return new TidyFiles(
        files + other.files,
        bytes + other.bytes,
        small + other.small,
        deleteFiles + other.deleteFiles,
        liveBytes + other.liveBytes,
        readCost + other.readCost,
        ObjectUtils.max(lastForeignWrite, other.lastForeignWrite));
  }
}
