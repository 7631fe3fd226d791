package io.sinter.delta.replay;

import io.sinter.Internal;
import io.sinter.delta.log.FileAction;

/**
 * An {@code add} that is in force.
 *
 * @param addedAt the version since which its path is live; 0 if that is before all that was
 *     replayed
 * @param changedAt the same for this very action
 */
@Internal
public record LiveFile(FileAction add, long addedAt, long changedAt) {}
