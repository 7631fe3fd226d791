package io.sinter.work;

import io.sinter.Internal;
import java.io.Serializable;
import java.util.List;

/**
 * Data files of one partition, and what to do with them.
 *
 * @param partition the partition's path, for people; empty if the spec has no fields
 * @param files locations, in the order in which their rows are copied
 * @param inputBytes the size of those files
 * @param expectedBytes an upper estimate of what the work writes
 * @param score the partition's read cost saved per byte of work, weighted by its traffic
 */
@Internal
public record Group(
    Kind kind,
    int specId,
    String partition,
    List<String> files,
    long inputBytes,
    long expectedBytes,
    double score,
    String reason)
    implements Serializable {
  public Group {
    files = List.copyOf(files);
  }
}
