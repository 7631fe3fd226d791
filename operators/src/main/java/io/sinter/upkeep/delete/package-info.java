/**
 * Deletes the rows that match a predicate.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code error}, {@code format}, {@code io},
 * {@code options}, {@code predicate}, {@code rewrite}, {@code snapshot}, {@code text} and {@code
 * upkeep}.
 */
package io.sinter.upkeep.delete;
