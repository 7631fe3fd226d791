package io.sinter.stage;

import io.sinter.Internal;
import io.sinter.stage.Planning.Draft;
import io.sinter.table.Problem;
import io.sinter.table.TableHandle;
import io.sinter.work.SetAside;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;

/**
 * A plan that is only shown. No task will fail to reveal the files that must be set aside, so it
 * checks each file that it would read.
 */
@Internal
public final class Preview {
  private Preview() {}

  /** The first plan of a goal. */
  public static Draft of(TableHandle table, Survey survey, Goal goal, Services services) {
    Planning planning = new Planning(services.traffic());
    Run run = new Run(goal, survey.table(), survey.files(), survey.now());
    return checked(table, run.setAside(), () -> planning.next(survey, run));
  }

  /** What the continuous job would plan. */
  static Draft upkeep(TableHandle table, Survey survey, Services services) {
    Planning planning = new Planning(services.traffic());
    SetAsideFiles setAside = new SetAsideFiles();
    return checked(table, setAside, () -> planning.upkeep(survey, setAside));
  }

  /** Without some files, a plan may take in others. */
  private static Draft checked(TableHandle table, SetAsideFiles setAside, Supplier<Draft> planner) {
    Set<String> seen = new HashSet<>();
    while (true) {
      Draft draft = planner.get();
      Survey survey = draft.survey();
      List<ContentFile<?>> unseen =
          draft.plan().groups().stream()
              .flatMap(group -> InputCheck.inputs(group, survey.files()).stream())
              .filter(file -> seen.add(file.location()))
              .toList();
      List<SetAside> found;
      try {
        found = InputCheck.unsupported(survey.table(), survey.policy(), unseen);
      } catch (RuntimeException e) {
        return draft.warning(
            "Cannot tell which files would be set aside: " + table.redact(Problem.of(e)).message());
      }
      if (found.isEmpty()) {
        return draft;
      }
      setAside.learn(
          found.stream().map(file -> file.with(table.redact(file.problem()))).toList(),
          survey.now());
    }
  }
}
