package io.sinter.schedule.request;

import io.sinter.Internal;
import io.sinter.task.PreselectedGroup;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.expressions.Expression;

/**
 * What one of Iceberg's actions adds to a request.
 *
 * @param tableUuid of the table that the action was given
 * @param filter selects partitions for the planner
 * @param preselected the work, if the action planned it itself; or else none
 * @param snapshotProperties added to the summary of each snapshot
 */
@Internal
public record ActionOverrides(
    String tableUuid,
    Expression filter,
    List<PreselectedGroup> preselected,
    Map<String, String> snapshotProperties)
    implements Serializable {

  public ActionOverrides {
    preselected = List.copyOf(preselected);
    snapshotProperties = Map.copyOf(snapshotProperties);
  }
}
