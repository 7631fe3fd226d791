/**
 * What the scheduler would do with a table, worked out without changing it.
 *
 * <p>May use {@code catalog}, {@code error}, {@code options}, {@code plan}, {@code rewrite}, {@code
 * schedule}, {@code snapshot}, {@code task} and {@code text}.
 */
package io.sinter.schedule.status;
