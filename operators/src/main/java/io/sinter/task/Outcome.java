package io.sinter.task;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What came of some tasks. Outcomes add up: those of a plan's commits, and those of a run's plans.
 *
 * @param snapshots the snapshots that were committed
 * @param conflicts commit attempts that lost to another writer
 * @param replans tasks that the table moved away from, so that their work needs planning again
 * @param lastReplan why the last of those could not be committed
 * @param problem the first failure
 * @param landed the committed tasks that a caller picked
 * @param setAside files that stopped tasks
 * @param failedTasks the indexes of the tasks that failed before any commit was tried
 */
@Internal
public record Outcome(
    List<Long> snapshots,
    FileCounts files,
    ResourceUsage usage,
    int conflicts,
    long rebasedRows,
    int gateRejections,
    int replans,
    @Nullable String lastReplan,
    @Nullable Problem problem,
    List<CommittedGroup> landed,
    List<SetAsideFile> setAside,
    List<Integer> failedTasks)
    implements Serializable {
  /** An outcome must fit one of Flink's RPC messages. The next plan meets the files left out. */
  public static final int MAX_SET_ASIDE = 5000;

  public static final Outcome NONE = of(ResourceUsage.NONE);

  /** The files that commits took out of the table's head, and put in. */
  public record FileCounts(int dataRemoved, int dataAdded, int deletesRemoved, int deletesAdded)
      implements Serializable {
    public static final FileCounts NONE = new FileCounts(0, 0, 0, 0);

    public String describe() {
      return "replaced %d data files with %d, and %d delete files with %d"
          .formatted(dataRemoved, dataAdded, deletesRemoved, deletesAdded);
    }

    public FileCounts plus(FileCounts other) {
      return new FileCounts(
          dataRemoved + other.dataRemoved,
          dataAdded + other.dataAdded,
          deletesRemoved + other.deletesRemoved,
          deletesAdded + other.deletesAdded);
    }
  }

  public Outcome {
    snapshots = List.copyOf(snapshots);
    landed = List.copyOf(landed);
    failedTasks = List.copyOf(failedTasks);
    setAside = setAside.stream().distinct().limit(MAX_SET_ASIDE).toList();
  }

  public static Outcome setAside(List<SetAsideFile> files) {
    return new Outcome(
        List.of(),
        FileCounts.NONE,
        ResourceUsage.NONE,
        0,
        0,
        0,
        0,
        null,
        null,
        List.of(),
        files,
        List.of());
  }

  public static Outcome landed(List<CommittedGroup> tasks) {
    return new Outcome(
        List.of(),
        FileCounts.NONE,
        ResourceUsage.NONE,
        0,
        0,
        0,
        0,
        null,
        null,
        tasks,
        List.of(),
        List.of());
  }

  public static Outcome of(ResourceUsage usage) {
    return new Outcome(
        List.of(), FileCounts.NONE, usage, 0, 0, 0, 0, null, null, List.of(), List.of(), List.of());
  }

  public static Outcome committed(long snapshotId, FileCounts files, long rebasedRows) {
    return new Outcome(
        List.of(snapshotId),
        files,
        ResourceUsage.NONE,
        0,
        rebasedRows,
        0,
        0,
        null,
        null,
        List.of(),
        List.of(),
        List.of());
  }

  public static Outcome lostRaces(int count) {
    return new Outcome(
        List.of(),
        FileCounts.NONE,
        ResourceUsage.NONE,
        count,
        0,
        0,
        0,
        null,
        null,
        List.of(),
        List.of(),
        List.of());
  }

  public static Outcome replan(String why) {
    return new Outcome(
        List.of(),
        FileCounts.NONE,
        ResourceUsage.NONE,
        0,
        0,
        0,
        1,
        why,
        null,
        List.of(),
        List.of(),
        List.of());
  }

  public static Outcome failed(Problem problem) {
    return failed(problem, List.of());
  }

  public static Outcome failed(Problem problem, List<Integer> tasks) {
    int rejections = problem.code() == Code.GATE_REJECTED ? 1 : 0;
    return new Outcome(
        List.of(),
        FileCounts.NONE,
        ResourceUsage.NONE,
        0,
        0,
        rejections,
        0,
        null,
        problem,
        List.of(),
        List.of(),
        tasks);
  }

  public Outcome plus(Outcome other) {
    List<Long> both = new ArrayList<>(snapshots);
    both.addAll(other.snapshots);
    return new Outcome(
        both,
        files.plus(other.files),
        usage.plus(other.usage),
        conflicts + other.conflicts,
        rebasedRows + other.rebasedRows,
        gateRejections + other.gateRejections,
        replans + other.replans,
        other.lastReplan == null ? lastReplan : other.lastReplan,
        problem == null ? other.problem : problem,
        Stream.concat(landed.stream(), other.landed.stream()).toList(),
        Stream.concat(setAside.stream(), other.setAside.stream()).toList(),
        Stream.concat(failedTasks.stream(), other.failedTasks.stream()).toList());
  }

  public Outcome withoutProblem() {
    return new Outcome(
        snapshots,
        files,
        usage,
        conflicts,
        rebasedRows,
        gateRejections,
        replans,
        lastReplan,
        null,
        landed,
        setAside,
        failedTasks);
  }

  /** Without the failure, if it is of the kind that the files set aside account for. */
  public Outcome withoutProblemOfFiles() {
    boolean explained =
        problem != null
            && setAside.stream().anyMatch(file -> file.problem().code() == problem.code());
    return explained ? withoutProblem() : this;
  }

  public int commits() {
    return snapshots.size();
  }
}
