package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.snapshot.TableSupportCheck;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Puts a change that adds no snapshot through the {@link CommitLoop}. */
@Internal
public final class MetadataCommit {
  /** A change that is decided afresh against each base. */
  public interface Edit {
    /** Null if there is nothing left to do on this base. */
    @Nullable TableMetadata apply(TableView base);

    /** Whether the table shows that an attempt landed, although it was not reported to. */
    default boolean isIn(TableView table) {
      return apply(table) == null;
    }
  }

  private MetadataCommit() {}

  /** Throws unless the edit is applied, to the same table as {@code first}. */
  public static void run(TableHandle table, Backoff backoff, TableView first, Edit edit) {
    Consumer<TableView> validation =
        base -> {
          base.checkSameTable(first);
          TableSupportCheck.checkFormatVersion(base);
        };
    commit(table, backoff, validation, edit);
  }

  /**
   * Commits nothing if the edit changes nothing, so an edit must be safe to apply twice. It does
   * not wait out an outage, since the caller's thread serves other tables too.
   */
  public static void editProperties(
      TableHandle table, Backoff backoff, Consumer<Map<String, String>> edit) {
    commit(
        table,
        backoff.withoutPatience(),
        table::checkAtomicCommits,
        base -> edited(base.metadata(), edit));
  }

  private static void commit(
      TableHandle table, Backoff backoff, Consumer<TableView> validation, Edit edit) {
    Predicate<TableView> isIn =
        now -> {
          try {
            validation.accept(now);
            return edit.isIn(now);
          } catch (SinterException refusal) {
            if (CommitLoop.isFinal(refusal)) {
              // The next attempt meets the same refusal, and reports it.
              return false;
            }
            throw refusal;
          }
        };
    CommitLoop.run(
            table,
            backoff,
            (base, trace) -> {
              validation.accept(base);
              TableMetadata updated = edit.apply(base);
              return updated == null
                  ? null
                  : new CommitProposal<>(updated, List.of(), Set.of(), isIn, updated);
            })
        .checkApplied(table);
  }

  private static @Nullable TableMetadata edited(
      TableMetadata base, Consumer<Map<String, String>> edit) {
    Map<String, String> changed = new HashMap<>(base.properties());
    edit.accept(changed);
    Set<String> removed = new HashSet<>(base.properties().keySet());
    removed.removeAll(changed.keySet());
    // Only the difference is sent, or a REST catalog would replay old values over newer ones.
    changed.entrySet().removeAll(base.properties().entrySet());
    return removed.isEmpty() && changed.isEmpty()
        ? null
        : TableMetadata.buildFrom(base).removeProperties(removed).setProperties(changed).build();
  }
}
