/**
 * Which snapshots must stay: for refs, for streaming writers and for statistics.
 *
 * <p>May use {@code error} and {@code snapshot}.
 */
package io.sinter.upkeep.retention;
