/**
 * Deletes the rows that match a predicate.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code delta.log}, {@code delta.replay}, {@code
 * error}, {@code format}, {@code io}, {@code options}, {@code predicate}, {@code rewrite}, {@code
 * rewrite.copy}, {@code snapshot}, {@code task}, {@code text}, {@code upkeep} and {@code verify}.
 */
package io.sinter.upkeep.delete;
