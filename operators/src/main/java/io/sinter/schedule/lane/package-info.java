/**
 * Lets several plans of one table run side by side: what a new plan may take, and which worker gets
 * each task.
 *
 * <p>May use {@code catalog}, {@code io}, {@code options}, {@code plan} and {@code task}.
 */
package io.sinter.schedule.lane;
