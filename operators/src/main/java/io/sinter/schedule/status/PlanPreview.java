package io.sinter.schedule.status;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.rewrite.InputCheck;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.PlanSession.Draft;
import io.sinter.schedule.RequestProgress;
import io.sinter.schedule.SetAsideTracker;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableState;
import io.sinter.schedule.lane.PlansInFlight;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.task.FileGroup;
import io.sinter.task.SetAsideFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ContentFile;

/**
 * A plan that is only shown. No task will fail to reveal the files that must be set aside, so it
 * checks the files that it would read.
 */
@Internal
public final class PlanPreview {
  /** A look at a table must not take a request for each of a million files. */
  private static final int MAX_CHECKED = 2000;

  /** As Sinter and Iceberg's writers name files, which are seldom set aside. */
  private static final Pattern USUAL_NAME = Pattern.compile("sinter-|\\d+-\\d+-\\p{XDigit}{8}-");

  private PlanPreview() {}

  /** The first plan of a request. */
  public static Draft of(
      TableHandle table,
      TableView view,
      JobSettings settings,
      CompactionRequest request,
      StageServices services) {
    TablePolicy policy = settings.resolve(view);
    TableState tableState =
        TableState.forRequest(
            view, policy, services.manifests(), services.clock().instant(), request);
    PlanSession session = new PlanSession(services.traffic());
    RequestProgress progress = new RequestProgress(request, tableState);
    return checked(
        table, progress.setAside(), () -> session.next(tableState, progress, PlansInFlight.NONE));
  }

  /** What the continuous job would plan. */
  static Draft upkeep(TableHandle table, TableState tableState, StageServices services) {
    PlanSession session = new PlanSession(services.traffic());
    SetAsideTracker setAside = new SetAsideTracker();
    return checked(table, setAside, () -> session.upkeep(tableState, setAside));
  }

  /** The files of a plan to check next, which it adds to those seen. */
  private static List<ContentFile<?>> choose(Draft draft, Set<String> seen) {
    List<ContentFile<?>> unusual = new ArrayList<>();
    List<ContentFile<?>> usual = new ArrayList<>();
    for (FileGroup group : draft.plan().groups()) {
      for (ContentFile<?> file : InputCheck.inputs(group, draft.tableState().files())) {
        String name = StringUtils.substringAfterLast(file.location(), '/');
        (USUAL_NAME.matcher(name).lookingAt() ? usual : unusual).add(file);
      }
    }
    List<ContentFile<?>> chosen = new ArrayList<>();
    for (List<ContentFile<?>> files : List.of(unusual, usual)) {
      for (ContentFile<?> file : files) {
        if (seen.size() < MAX_CHECKED && seen.add(file.location())) {
          chosen.add(file);
        }
      }
    }
    return chosen;
  }

  /** Without some files, a plan may take in others. */
  private static Draft checked(
      TableHandle table, SetAsideTracker setAside, Supplier<Draft> planner) {
    Set<String> seen = new HashSet<>();
    while (true) {
      Draft draft = planner.get();
      TableState tableState = draft.tableState();
      List<ContentFile<?>> unseen = choose(draft, seen);
      List<SetAsideFile> found;
      try {
        found = InputCheck.unsupported(tableState.table(), tableState.policy(), unseen);
      } catch (RuntimeException e) {
        return draft.withWarning(
            "Cannot tell which files would be set aside: " + table.redact(Problem.of(e)).message());
      }
      if (found.isEmpty()) {
        return seen.size() < MAX_CHECKED || draft.setAside().isEmpty()
            ? draft
            : draft.withWarning("Checked only " + MAX_CHECKED + " files, so more may be set aside");
      }
      setAside.learn(
          found.stream().map(file -> file.with(table.redact(file.problem()))).toList(),
          tableState.now());
    }
  }
}
