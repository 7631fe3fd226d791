package io.sinter.task;

import io.sinter.Internal;

/**
 * Names a partition for scheduling, where two that are spelled alike may share a turn.
 *
 * @param path empty if the spec has no fields
 */
@Internal
public record PartitionPath(int specId, String path) {}
