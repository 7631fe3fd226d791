package io.sinter.task;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.snapshot.Receipt;
import java.util.List;
import org.apache.iceberg.Snapshot;

/**
 * Nessie's REST endpoint shows only a table's current snapshot, so the next commit hides the one
 * that a plan read. Nothing then proves that the head descends from it, and the work is lost.
 */
@Internal
public final class HiddenHistoryCheck {
  /** For a catalog that does the same without saying so. It shows once plan after plan is lost. */
  public static final String HINT =
      ". Snapshots must outlast a rewrite: expire them later, and use no catalog that shows only"
          + " the current one, as Nessie's REST endpoint does";

  /** Nessie adds it to every table that it serves over Iceberg's REST protocol. */
  private static final String NESSIE_PROPERTY = "nessie.catalog.content-id";

  private HiddenHistoryCheck() {}

  /**
   * Refuses the table if that is why the plan's snapshot is gone, and not by the plan's own doing.
   */
  public static void check(TableView table, PlanHeader plan) {
    List<Snapshot> shown = table.metadata().snapshots();
    if (table.properties().containsKey(NESSIE_PROPERTY)
        && table.uuid().equals(plan.tableUuid())
        && shown.size() == 1
        && shown.get(0).snapshotId() != plan.snapshotId()
        && Receipt.of(shown.get(0)).filter(ours -> ours.token().startsWith(plan.id())).isEmpty()) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          ("Cannot compact %s while others write to it: Nessie's REST endpoint shows only the"
                  + " current snapshot, so their commit hid the one that was being rewritten."
                  + " Compact between writes, or give Sinter and the writers catalog-type 'nessie'")
              .formatted(table));
    }
  }
}
