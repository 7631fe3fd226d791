package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import org.apache.iceberg.DataFile;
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

  /** Whether a rewrite in this order wrote the file. */
  public boolean wrote(DataFile file) {
    return file.location().contains("-" + tag() + "-");
  }
}
