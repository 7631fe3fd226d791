package io.sinter.simulation;

import io.sinter.testing.HookedIO;
import io.sinter.testing.HookedOperations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** What one Sinter process sees of the store and the catalog, and everything that goes wrong. */
final class Faults implements HookedIO.Hook, HookedOperations.Hook {
  /** What happens to a request, counted from the start of a step. */
  private enum RequestFault {
    ERROR,
    OUTAGE,
    CRASH
  }

  /** What happens to a commit, and what the client is told. */
  enum CommitFault {
    REFUSED_FOR_NO_REASON,
    LANDS_BUT_IS_REFUSED,
    LANDS_BUT_IS_UNKNOWN,
    LOST_AND_UNKNOWN,
    LANDS_LATER,
    CRASH_BEFORE,
    CRASH_AFTER
  }

  /** How often things go wrong in one run. */
  record Rates(
      double requestFaults, double commitFaults, double races, Map<CommitFault, Integer> kinds) {
    static Rates from(SeededChoices choices) {
      Map<CommitFault, Integer> kinds = new EnumMap<>(CommitFault.class);
      for (CommitFault fault : CommitFault.values()) {
        kinds.put(fault, 1);
      }
      return new Rates(
          choices.pick(List.of(0.0, 0.0, 0.1, 0.3)),
          choices.pick(List.of(0.0, 0.15, 0.5)),
          choices.pick(List.of(0.1, 0.3, 0.6)),
          choices.skew(kinds));
    }
  }

  /** The rest of the simulation. */
  interface Others {
    /** Whether faults are still being injected. */
    boolean injectsFaults();

    /** Lets somebody else take a turn, in the middle of this process's step. */
    void interrupt();

    /** Has neighbours change the history in which a doubtful commit would be looked for. */
    void changeHistory();

    /** Keeps a commit in transit, to reach the catalog at some later step. */
    void delay(Runnable swap);
  }

  /** Ends a process. Whatever it tries from then on, in a finally block say, has no effect. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private final SimulationState state;
  private final Rates rates;
  private final Others others;
  private final Set<String> created = new HashSet<>();
  private final Set<String> deleted = new HashSet<>();
  private RequestFault requestFault;
  private int requestsToFault;
  private boolean outage;
  private boolean crashed;
  private boolean injected;
  private boolean commitFailed;

  Faults(SimulationState state, Rates rates, Others others) {
    this.state = state;
    this.rates = rates;
    this.others = others;
  }

  TableOperations connect() {
    try {
      request("load");
    } catch (UncheckedIOException failure) {
      // Without the table Sinter has no store, and so cannot clean up.
      created.clear();
      throw failure;
    }
    return new HookedOperations(state.catalog().connect(), this, this);
  }

  /** Decides whether the coming step meets a mishap, and at which of its requests. */
  synchronized void beforeStep() {
    SeededChoices choices = state.choices();
    outage = false;
    requestFault =
        others.injectsFaults() && choices.chance(rates.requestFaults())
            ? choices.pick(List.of(RequestFault.values()))
            : null;
    requestsToFault = choices.between(0, choices.pick(List.of(4, 16, 48)));
  }

  /** Forgets the last plan's files and faults. */
  synchronized void beforePlan() {
    created.clear();
    injected = false;
    commitFailed = false;
  }

  @Override
  public synchronized void before(HookedIO.Access access, String location) {
    try {
      request(access.name());
    } catch (UncheckedIOException failure) {
      if (access == HookedIO.Access.DELETE) {
        // Sinter tried, so the file that stays is no leak of its own.
        created.remove(location);
      }
      throw failure;
    }
    if (access == HookedIO.Access.CREATE) {
      created.add(location);
    } else if (access == HookedIO.Access.DELETE) {
      deleted.add(location);
    }
  }

  private synchronized void request(String what) {
    boolean due = requestFault != null && requestsToFault-- == 0;
    if (due) {
      state.note("  %s", requestFault);
      state.count(requestFault + " at " + what);
      injected = true;
      outage = requestFault == RequestFault.OUTAGE;
      crashed |= requestFault == RequestFault.CRASH;
    }
    if (crashed) {
      throw new Crash();
    } else if (due || outage) {
      throw new UncheckedIOException(new IOException("Injected failure"));
    }
  }

  @Override
  public void refreshed() {
    request("refresh");
    race(rates.races() / 4);
  }

  @Override
  public void commit(TableMetadata updated, Runnable swap) {
    boolean failedBefore = commitFailed;
    commitFailed = true;
    request("commit");
    race(rates.races());
    if (others.injectsFaults() && state.choices().chance(rates.commitFaults())) {
      injectCommitFault(state.choices().weighted(rates.kinds()), swap);
    }
    swap.run();
    commitFailed = failedBefore;
    race(rates.races() / 4);
  }

  private void injectCommitFault(CommitFault fault, Runnable swap) {
    state.note("  %s", fault);
    state.count(fault.name());
    // After any other lie, the table tells the truth.
    injected |= fault == CommitFault.LOST_AND_UNKNOWN || fault == CommitFault.LANDS_LATER;
    switch (fault) {
      case LANDS_BUT_IS_REFUSED, LANDS_BUT_IS_UNKNOWN, CRASH_AFTER -> swap.run();
      case LANDS_LATER -> others.delay(swap);
      case REFUSED_FOR_NO_REASON, LOST_AND_UNKNOWN, CRASH_BEFORE -> {}
    }
    race(rates.races());
    if (state.choices().chance(0.3)) {
      others.changeHistory();
    }
    if (state.choices().chance(0.2)) {
      state.note("  and then an outage");
      outage = true;
      injected = true;
    }
    crashed |= fault == CommitFault.CRASH_BEFORE || fault == CommitFault.CRASH_AFTER;
    if (crashed) {
      throw new Crash();
    } else if (fault == CommitFault.REFUSED_FOR_NO_REASON
        || fault == CommitFault.LANDS_BUT_IS_REFUSED) {
      throw new CommitFailedException("Injected failure");
    }
    throw new CommitStateUnknownException(new IOException("Injected failure"));
  }

  private void race(double probability) {
    while (others.injectsFaults() && state.choices().chance(probability)) {
      others.interrupt();
    }
  }

  boolean hasCrashed() {
    return crashed;
  }

  /** Whether anything that excuses a failure was injected since the plan began. */
  boolean wereInjected() {
    return injected;
  }

  /** Whether a commit of the plan was not reported as a success, for whatever reason. */
  boolean sawCommitFail() {
    return commitFailed;
  }

  synchronized Set<String> created() {
    return new HashSet<>(created);
  }

  synchronized Set<String> deleted() {
    return new HashSet<>(deleted);
  }
}
