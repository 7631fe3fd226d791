/**
 * What the operations that rewrite no data file share. Each has a package below this one.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code delta}, {@code delta.replay}, {@code
 * error}, {@code format}, {@code io}, {@code options} and {@code snapshot}.
 */
package io.sinter.upkeep;
