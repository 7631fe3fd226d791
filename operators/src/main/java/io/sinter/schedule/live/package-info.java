/**
 * What the planner is doing at this moment, for people to watch.
 *
 * <p>May use {@code task} and {@code text}.
 */
package io.sinter.schedule.live;
