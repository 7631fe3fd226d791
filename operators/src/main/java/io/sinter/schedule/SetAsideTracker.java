package io.sinter.schedule;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.plan.SetAsideExclusions;
import io.sinter.rewrite.InputCheck;
import io.sinter.task.SetAsideFile;
import io.sinter.task.SetAsideFile.Cause;
import io.sinter.text.Figures;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * The files of one table that tasks have found they cannot read. Losing this memory costs one more
 * failed task.
 */
@Internal
public final class SetAsideTracker {
  private static final int MAX_NAMED = 3;

  /** Only a task can tell whether such a file has been mended, so this is when one may try. */
  private static final Duration RETRY_UNDECODABLE = Duration.ofHours(1);

  private record Entry(SetAsideFile file, Instant since) {}

  private final Map<String, Entry> known = new TreeMap<>();

  /** Files found undecodable once. One is believed if it is found so again before all goes well. */
  private final Set<SetAsideFile> suspects = new HashSet<>();

  /** The data files that the last full plan saw, if any file was known by then. */
  private @Nullable Set<String> planned;

  private boolean lastPlanWasStopped;
  private @Nullable Instant recheckAt;
  private int rechecks;

  /** Takes note of what a plan found, and returns what of it is new. */
  public List<SetAsideFile> learn(List<SetAsideFile> found, Instant now) {
    List<SetAsideFile> learnt = new ArrayList<>();
    for (SetAsideFile file : found) {
      if ((file.cause() != Cause.UNDECODABLE || suspects.contains(file))
          && known.putIfAbsent(file.location(), new Entry(file, now)) == null) {
        learnt.add(file);
      }
    }
    if (found.isEmpty()) {
      suspects.clear();
    }
    found.stream().filter(f -> f.cause() == Cause.UNDECODABLE).forEach(suspects::add);
    lastPlanWasStopped = !learnt.isEmpty();
    return learnt;
  }

  /** Forgets the files that have left the table, and those that it may now be able to carry. */
  void forgetStale(TableState tableState) {
    if (!known.isEmpty()) {
      String basis = SetAsideFile.basis(tableState.table(), tableState.policy());
      known
          .keySet()
          .retainAll(live(tableState).map(ContentFile::location).collect(Collectors.toSet()));
      known
          .values()
          .removeIf(each -> !each.file().isDamaged() && !each.file().basis().equals(basis));
    }
  }

  SetAsideExclusions exclusions(TableState tableState) {
    forgetStale(tableState);
    lastPlanWasStopped = false;
    planned = known.isEmpty() ? null : data(tableState).collect(Collectors.toSet());
    return SetAsideExclusions.of(tableState.files(), known.keySet());
  }

  /**
   * If files have stopped a plan once more, these also leave out all that has arrived since.
   * Otherwise a writer that keeps adding such files would stop every plan.
   */
  Optional<SetAsideExclusions> exclusionsForRetry(TableState tableState) {
    Set<String> seen = planned;
    if (!lastPlanWasStopped || seen == null) {
      return Optional.empty();
    }
    forgetStale(tableState);
    Set<String> locations = new HashSet<>(known.keySet());
    data(tableState).filter(file -> !seen.contains(file)).forEach(locations::add);
    return Optional.of(SetAsideExclusions.of(tableState.files(), locations));
  }

  private static Stream<String> data(TableState tableState) {
    return tableState.files().data().stream().map(ContentFile::location);
  }

  /** Forgets the damaged files that have been restored. It looks at ever longer intervals. */
  void recheck(TableState tableState) {
    Instant now = tableState.now();
    if (recheckAt != null && !now.isBefore(recheckAt)) {
      List<ContentFile<?>> files = live(tableState).filter(this::isLost).toList();
      Set<String> back = new HashSet<>();
      files.forEach(file -> back.add(file.location()));
      InputCheck.lost(tableState.table(), files, Code.UNREADABLE_FILE)
          .forEach(file -> back.remove(file.location()));
      known.keySet().removeAll(back);
      forgetUndecodable(now.minus(RETRY_UNDECODABLE));
      recheckAt = null;
    }
    if (!anyDamaged()) {
      recheckAt = null;
      rechecks = 0;
    } else if (recheckAt == null) {
      recheckAt = FailureBackoff.nextRetry(now, tableState.policy().pollInterval(), rechecks++);
    }
  }

  /** The user may have mended something. */
  void retryNow() {
    forgetUndecodable(Instant.MAX);
    recheckAt = Instant.EPOCH;
  }

  private void forgetUndecodable(Instant before) {
    known
        .values()
        .removeIf(
            each -> each.file().cause() == Cause.UNDECODABLE && each.since().isBefore(before));
  }

  private boolean isLost(ContentFile<?> file) {
    Entry entry = known.get(file.location());
    return entry != null && entry.file().cause() == Cause.LOST;
  }

  private static Stream<ContentFile<?>> live(TableState tableState) {
    return Stream.concat(tableState.files().data().stream(), tableState.files().deletes().stream());
  }

  @Nullable Instant recheckAt() {
    return recheckAt;
  }

  boolean anyDamaged() {
    return known.values().stream().anyMatch(each -> each.file().isDamaged());
  }

  /** The damaged ones first, and otherwise by location. */
  List<SetAsideFile> files() {
    return known.values().stream()
        .map(Entry::file)
        .sorted(Comparator.comparing(file -> !file.isDamaged()))
        .toList();
  }

  /** One line for all the files; null if there are none. */
  static @Nullable Problem summary(List<SetAsideFile> files) {
    if (files.size() <= 1) {
      return files.isEmpty() ? null : files.get(0).problem();
    }
    String first =
        files.stream()
            .limit(MAX_NAMED)
            .map(file -> file.problem().message())
            .collect(Collectors.joining(" | "));
    return new Problem(
        files.get(0).problem().code(),
        "%s are set aside%s: %s"
            .formatted(
                Figures.count(files.size(), "file"),
                files.size() > MAX_NAMED ? ", among them" : "",
                first));
  }
}
