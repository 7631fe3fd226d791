/**
 * Checks the head of a table against what is stored, and repairs it.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code delta.log}, {@code delta.replay}, {@code
 * error}, {@code format}, {@code io}, {@code rewrite}, {@code snapshot}, {@code text} and {@code
 * upkeep}.
 */
package io.sinter.upkeep.fsck;
