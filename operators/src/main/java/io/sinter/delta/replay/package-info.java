/**
 * Follows a Delta table's log, so that a new version costs only its own actions.
 *
 * <p>May use {@code delta.log}, {@code delta.schema}, {@code error} and {@code io}.
 */
package io.sinter.delta.replay;
