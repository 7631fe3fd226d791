package io.sinter.task;

import io.sinter.Internal;
import java.io.Serializable;

/**
 * A candidate that passed the gate, with what the gate found.
 *
 * @param liveRows the rows of the inputs that are not dead
 * @param digest of the live rows for a rewrite; of the dead positions for a delete task
 * @param unclaimed a digest of the live rows that one key range of a sort leaves to the others.
 *     Over all the ranges these add up to zero, if each row is in exactly one
 */
@Internal
public record VerifiedCandidate(
    Candidate candidate, long liveRows, long deadRows, long digest, long unclaimed)
    implements Serializable {}
