package io.sinter.schedule.request;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.options.TablePolicy;
import io.sinter.plan.layout.LayoutGoal;
import io.sinter.snapshot.OldSpecWriter;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.RowOrdering;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Works out how a table's rows should lie, from its options and what is asked of it. */
@Internal
public final class LayoutGoals {
  private LayoutGoals() {}

  /** An order that does not fit the table becomes a warning, so that compaction goes on. */
  public static LayoutGoal of(
      TableView table,
      TablePolicy policy,
      SnapshotIndex index,
      CompactionRequest request,
      Instant now) {
    if (request.overrides() != null) {
      return LayoutGoal.NONE;
    }
    List<String> warnings = new ArrayList<>();
    RowOrdering ordering = clustering(table, policy, warnings);
    if (request.order() != null) {
      if (ordering != null && !ordering.tag().equals(request.order().on(table).tag())) {
        warnings.add(
            table
                + " is clustered in another order, which the next compaction restores. Change option 'cluster-by' to keep this one");
      }
      ordering = null;
    }
    boolean moves =
        request.toCurrentSpec()
            || (policy.migratesSpec() && request.verb() != CompactionRequest.Verb.PURGE);
    int current = table.metadata().defaultSpecId();
    Set<Integer> old = new HashSet<>();
    // A Delta table's specs differ only in how the log spells their values.
    if (moves && !table.isDelta()) {
      index.manifests().keySet().stream()
          .filter(manifest -> manifest.content() == ManifestContent.DATA)
          .forEach(manifest -> old.add(manifest.partitionSpecId()));
      old.remove(current);
    }
    Snapshot head = table.head(policy.branch());
    Map<Integer, OldSpecWriter> held = new TreeMap<>();
    if (head != null && old.stream().anyMatch(id -> table.spec(id).isPartitioned())) {
      held.putAll(OldSpecWriter.find(table, head, policy.oldSpecWait(), now));
      held.keySet().retainAll(old);
      old.removeAll(held.keySet());
    }
    for (OldSpecWriter writer : held.values()) {
      String message = "Cannot move the files of " + table + ": " + writer.describe();
      if (request.toCurrentSpec()) {
        throw SinterException.badInput(message);
      }
      warnings.add(message);
    }
    Instant heldUntil =
        held.values().stream().map(OldSpecWriter::until).min(Instant::compareTo).orElse(null);
    return new LayoutGoal(ordering, current, old, heldUntil, warnings);
  }

  private static @Nullable RowOrdering clustering(
      TableView table, TablePolicy policy, List<String> warnings) {
    Optional<List<String>> columns = policy.clusterBy();
    if (columns.map(List::isEmpty).orElse(table.metadata().sortOrder().isUnsorted())) {
      return null;
    }
    try {
      return columns.map(RequestedOrder::zOrder).orElse(RequestedOrder.SORTED).on(table);
    } catch (SinterException e) {
      warnings.add(table + " is not clustered (see option 'cluster-by'). " + e.getMessage());
      return null;
    }
  }
}
