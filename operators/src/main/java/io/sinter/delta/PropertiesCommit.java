package io.sinter.delta;

import io.sinter.delta.log.LogJson;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.JobNotes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Turns a change of the properties that a Delta table is shown with into actions. */
final class PropertiesCommit {
  private PropertiesCommit() {}

  /** Only what a user has asked for changes the table's own properties. See {@link JobNotes}. */
  static LogCommit of(DeltaVersion base, Map<String, String> before, Map<String, String> after) {
    Map<String, String> set = new HashMap<>(after);
    set.entrySet().removeAll(before.entrySet());
    set.keySet().removeAll(JobNotes.KEYS);
    Set<String> removed = new HashSet<>(before.keySet());
    removed.removeAll(after.keySet());
    removed.removeAll(JobNotes.KEYS);

    LogCommit commit;
    if (set.isEmpty() && removed.stream().allMatch(JobNotes::isRequest)) {
      commit = new LogCommit(base, "SINTER NOTES", Map.of(), false);
      removed.forEach(
          key -> commit.mark(JobNotes.transactionOf(key, Objects.requireNonNull(before.get(key)))));
    } else {
      commit =
          new LogCommit(
              base,
              "SET TBLPROPERTIES",
              Map.of("properties", LogJson.text(LogJson.object(set))),
              false);
      Map<String, String> configuration = base.definition().configuration();
      configuration
          .entrySet()
          .removeIf(
              each ->
                  removed.contains(each.getKey())
                      || base.notes().isDone(each.getKey(), each.getValue()));
      configuration.putAll(set);
      commit.redefine(base.definition().withConfiguration(configuration));
    }
    Map<String, String> notes = new HashMap<>(after);
    notes.keySet().retainAll(JobNotes.KEYS);
    if (!notes.equals(base.notes().notes())) {
      commit.note(notes);
    }
    return commit;
  }
}
