package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.CatalogOutage;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The one way in which Sinter commits: snapshots, refs and properties alike. Each attempt is pinned
 * to the very version that it was validated against. After any reply but success the table is read
 * back, so a commit ends as applied, rejected or unknown.
 *
 * <p>Iceberg's own retry is never used. When a commit lands but is reported as failed, that retry
 * deletes the live manifest list, or moves the branch back over a neighbour's commit.
 *
 * @param <T> what the caller wants to know about the attempt that landed
 */
@Internal
public final class CommitLoop<T> {
  private static final int MAX_ATTEMPTS = 60;
  private static final int MAX_ERRORS = 3;

  /** Validates against a base and builds on it. */
  public interface Proposer<T> {
    /** Null if there is nothing to commit on this base. The trace has a line per failed attempt. */
    @Nullable CommitProposal<T> propose(TableView base, List<String> trace);
  }

  private final TableHandle table;
  private final Backoff backoff;
  private final CatalogOutage outage;
  private final Proposer<T> proposer;
  private final List<UnconfirmedCommit<T>> unconfirmed = new ArrayList<>();
  private final List<String> trace = new ArrayList<>();
  private @Nullable CommitProposal<T> landed;
  private @Nullable Throwable failure;
  private int lostRaces;
  private int errors;

  private CommitLoop(TableHandle table, Backoff backoff, Proposer<T> proposer) {
    this.table = table;
    this.backoff = backoff;
    this.outage = new CatalogOutage(table, backoff);
    this.proposer = proposer;
  }

  public static <T> CommitResult<T> run(TableHandle table, Backoff backoff, Proposer<T> proposer) {
    return new CommitLoop<>(table, backoff, proposer).untilDone();
  }

  private CommitResult<T> untilDone() {
    boolean done = false;
    while (!done) {
      try {
        done = attempt();
      } catch (Throwable e) {
        failure = e;
        trace.add("error");
        done = ++errors > MAX_ERRORS || isFinal(e);
      }
      done = done || !backoff.tryPause(trace.size());
    }
    return new CommitResult<>(landed, landed == null ? problem() : null, lostRaces);
  }

  /** Returns whether to stop. */
  private boolean attempt() {
    TableView base = outage.refresh();
    readBack(base); // guard: landed
    unconfirmed.removeIf(each -> landed != null || each.isLost(base));
    boolean stop = landed != null || trace.size() >= MAX_ATTEMPTS || errors >= MAX_ERRORS;
    stop |= mayHaveExpired(base.metadata()); // guard: maybe-expired
    if (stop) {
      return true;
    }
    CommitProposal<T> proposal = proposer.propose(base, List.copyOf(trace));
    if (proposal == null) {
      failure = null;
      return true;
    }
    try {
      table.operations().commit(base.metadata(), proposal.updated().withUUID());
      landed = proposal;
    } catch (Throwable e) {
      recordUnconfirmed(base.metadata(), proposal, e);
    }
    return landed != null;
  }

  /** Even a clear refusal is checked: a proxy that retries reports one for a commit that landed. */
  private void recordUnconfirmed(TableMetadata base, CommitProposal<T> proposal, Throwable reply) {
    boolean refused = UnconfirmedCommit.isRefusal(reply);
    unconfirmed.add(new UnconfirmedCommit<>(base, proposal, refused));
    failure = reply;
    // A REST catalog reports a sequence number taken by another branch as a validation error.
    if (reply instanceof CommitFailedException || reply instanceof ValidationException) {
      lostRaces++;
      trace.add("conflict");
    } else {
      // The attempt stays unconfirmed through the wait, and the next begins by looking for it.
      errors += refused || !outage.tryWaitAfterCommit(reply) ? 1 : 0;
      trace.add(refused ? "refused" : "unknown");
    }
  }

  /** The snapshot that would tell has expired. If it was ours, its files may be gone too. */
  private boolean mayHaveExpired(TableMetadata now) {
    return unconfirmed.stream().anyMatch(each -> each.mayHaveExpired(now));
  }

  private void readBack(TableView now) {
    unconfirmed.stream()
        .filter(each -> each.landedIn(now))
        .forEach(each -> landed = each.proposal());
  }

  /** Whether trying again would only give the same answer. */
  static boolean isFinal(Throwable e) {
    return e instanceof SinterException known
        && !List.of(Code.UNREADABLE_FILE, Code.CATALOG_UNREACHABLE, Code.FAILED)
            .contains(known.code());
  }

  private @Nullable Problem problem() {
    Problem cause = failure == null ? null : Problem.of(failure);
    if (!unconfirmed.isEmpty()) {
      String kept = unconfirmed.get(0).addsSnapshots() ? ", so its files are kept" : "";
      return new Problem(
          Code.COMMIT_UNKNOWN,
          "Cannot tell whether a commit to %s landed%s%s"
              .formatted(table.name(), kept, cause == null ? "" : ": " + cause.message()));
    }
    if (cause == null || cause.code() != Code.FAILED) {
      return cause;
    }
    return new Problem(
        Code.COMMIT_REJECTED,
        "Cannot commit to %s in %d attempts: %s"
            .formatted(table.name(), trace.size(), cause.message()));
  }
}
