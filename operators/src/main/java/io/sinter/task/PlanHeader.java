package io.sinter.task;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.DailySpending;
import java.io.Serializable;
import java.util.Map;

/**
 * What all tasks of one plan share.
 *
 * @param id unique, and part of the name of every file that the plan writes
 * @param snapshotId the snapshot whose rows the tasks read
 * @param spent what had been written to the table that day before this plan
 * @param stopsOnFailure once a task has failed, nothing more is committed
 * @param publishes the snapshot is to be published, with the results of all tasks applied
 * @param snapshotProperties added to the summary of each snapshot
 */
@Internal
public record PlanHeader(
    String id,
    TableName table,
    String tableUuid,
    int formatVersion,
    long snapshotId,
    long sequenceNumber,
    int taskCount,
    Lane lane,
    TablePolicy policy,
    DailySpending spent,
    boolean stopsOnFailure,
    boolean publishes,
    Map<String, String> snapshotProperties)
    implements Serializable {
  public PlanHeader {
    snapshotProperties = Map.copyOf(snapshotProperties);
  }

  /** Whether this plan wrote the file. */
  public boolean wrote(String location) {
    return location.contains(id);
  }
}
