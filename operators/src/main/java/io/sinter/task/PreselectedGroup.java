package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;

/**
 * Files that a caller chose, in place of the planner.
 *
 * @param number from 1; the caller finds it again in {@link CommittedGroup}
 * @param files the locations of data files to rewrite, or the ids of delete files to merge or
 *     retire
 */
@Internal
public record PreselectedGroup(int number, TaskKind kind, List<String> files)
    implements Serializable {
  public PreselectedGroup {
    files = List.copyOf(files);
  }
}
