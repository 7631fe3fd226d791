package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;

/**
 * A candidate that passed the gate, with what the gate found.
 *
 * @param liveRows the rows of the inputs that are not dead
 * @param digest of the live rows for a rewrite; of the dead positions for a delete task
 */
@Internal
public record VerifiedCandidate(Candidate candidate, long liveRows, long deadRows, long digest)
    implements Serializable {}
