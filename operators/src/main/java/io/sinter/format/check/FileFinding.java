package io.sinter.format.check;

import com.fasterxml.jackson.annotation.JsonValue;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.text.Figures;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;

/**
 * One thing wrong with a table's head.
 *
 * @param holds {@code data}, {@code deletes} or {@code metadata}
 * @param partition empty if the table has none, or it is not known
 * @param rowsAtRisk the rows in a data file; for a delete file, its entries
 */
@Internal
public record FileFinding(
    Fault fault, String holds, String file, String partition, long rowsAtRisk, String detail)
    implements Serializable {
  public static final String DATA = "data";
  public static final String DELETES = "deletes";
  public static final String METADATA = "metadata";

  /** What is wrong. */
  public enum Fault {
    MISSING,
    TRUNCATED,
    OVERWRITTEN,
    /** It could not be read, which may be no fault of the file's. */
    UNREADABLE,
    /** The user says that it is bad. */
    NAMED,
    LISTED_TWICE,
    TWO_VECTORS,
    INCONSISTENT;

    @JsonValue
    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  public static FileFinding of(TableView table, ContentFile<?> file, Fault fault, String detail) {
    return new FileFinding(
        fault,
        file instanceof DataFile ? DATA : DELETES,
        file.location(),
        table.spec(file).partitionToPath(file.partition()),
        file.recordCount(),
        detail);
  }

  /** Whether the file's contents are known to be gone. */
  public boolean losesRows() {
    return !holds.equals(METADATA)
        && List.of(Fault.MISSING, Fault.TRUNCATED, Fault.OVERWRITTEN, Fault.NAMED).contains(fault);
  }

  public String describe() {
    return "%s %s file %s (%s%s at risk)%s"
        .formatted(
            fault.label(),
            holds.equals(DELETES) ? "delete" : holds,
            file,
            partition.isEmpty() ? "" : partition + ", ",
            Figures.count(rowsAtRisk, "row"),
            detail.isEmpty() ? "" : ": " + detail);
  }
}
