package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a commit ended.
 *
 * @param landed the attempt that did; null after a problem, or if there was nothing to commit
 */
@Internal
public record CommitResult<T>(
    @Nullable CommitProposal<T> landed, @Nullable Problem problem, int lostRaces) {
  /** The three outcomes. */
  public enum Status {
    /** The table is as was asked, if only because there was nothing to commit. */
    APPLIED,
    /** No attempt landed, and none will. */
    REJECTED,
    /** An attempt may have landed, or may yet. */
    UNKNOWN
  }

  public Status status() {
    if (problem == null) {
      return Status.APPLIED;
    }
    return problem.code() == Code.COMMIT_UNKNOWN ? Status.UNKNOWN : Status.REJECTED;
  }

  /** Deletes those of the files written for it that are known not to be the table's. */
  public void discardUnused(TableHandle table, Collection<String> written) {
    Set<String> unused = new HashSet<>(written);
    unused.removeAll(landed == null ? Set.of() : landed.files());
    unused.removeIf(file -> status() == Status.UNKNOWN); // guard: keep-when-unknown
    table.discard(unused);
  }

  /** Throws the problem, without the catalog's credentials, if there is one. */
  public void checkApplied(TableHandle table) {
    if (problem != null) {
      throw table.redact(problem).toException();
    }
  }
}
