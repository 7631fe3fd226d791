package io.sinter.task;

import io.sinter.Internal;
import io.sinter.snapshot.SortedRunMark;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.function.LongPredicate;
import java.util.zip.CRC32;
import org.apache.iceberg.SortOrder;

/**
 * The order in which a rewrite writes its rows.
 *
 * @param interleaved whether the fields count alike, as in a z-order, rather than one after another
 */
@Internal
public record RowOrdering(SortOrder order, boolean interleaved) implements Serializable {
  /**
   * Part of the name of every file written in this order, and so a stored format. A file's sort
   * order id would not do: a z-order has none, and files that were sorted one by one overlap.
   */
  public String tag() {
    CRC32 checksum = new CRC32();
    checksum.update(order.fields().toString().getBytes(StandardCharsets.UTF_8));
    return "%s%08x".formatted(interleaved ? "zorder" : "sorted", checksum.getValue());
  }

  /** Accepts the {@link SortedRunMark} of each file that is part of a run in this order. */
  public LongPredicate runs() {
    int wanted = SortedRunMark.ofTag(tag());
    return mark -> mark >> Integer.SIZE == wanted;
  }

  /** Whether the writer of a file with this mark, though not Sinter, says it has this order. */
  public boolean isClaimedBy(long mark) {
    return !interleaved && mark == SortedRunMark.ofSortOrder(order.orderId());
  }
}
