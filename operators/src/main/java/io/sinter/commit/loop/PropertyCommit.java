package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;

/** Changes table properties in one commit, deciding afresh against each base. */
@Internal
public final class PropertyCommit {
  private static final int MAX_ATTEMPTS = 20;

  private PropertyCommit() {}

  /** Commits nothing if the edit changes nothing, so an edit must be safe to apply twice. */
  public static void edit(TableHandle table, Backoff backoff, Consumer<Map<String, String>> edit) {
    for (int attempt = 1; ; attempt++) {
      TableView view = table.refresh();
      table.checkAtomicCommits(view);
      TableMetadata base = view.metadata();
      Map<String, String> changed = new HashMap<>(base.properties());
      edit.accept(changed);
      Set<String> removed = new HashSet<>(base.properties().keySet());
      removed.removeAll(changed.keySet());
      // Only the difference is sent, or a REST catalog would replay old values over newer ones.
      changed.entrySet().removeAll(base.properties().entrySet());
      if (removed.isEmpty() && changed.isEmpty()) {
        return;
      }
      try {
        table
            .operations()
            .commit(
                base,
                TableMetadata.buildFrom(base)
                    .removeProperties(removed)
                    .setProperties(changed)
                    .build());
        return;
      } catch (CommitFailedException lostRace) {
        if (attempt == MAX_ATTEMPTS || !backoff.tryPause(attempt)) {
          throw lostRace;
        }
      }
    }
  }
}
