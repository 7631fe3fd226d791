/**
 * Moves a table back, or forward, to one of its snapshots.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code delta}, {@code delta.log}, {@code
 * delta.replay}, {@code error}, {@code options}, {@code snapshot}, {@code text} and {@code upkeep}.
 */
package io.sinter.upkeep.restore;
