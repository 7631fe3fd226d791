/**
 * Drives the stages for each table: what to plan next, requests, back-off after failures, and fair
 * shares of the workers.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code error}, {@code format}, {@code io},
 * {@code options}, {@code plan}, {@code plan.layout}, {@code predicate}, {@code rewrite}, {@code
 * schedule.lane}, {@code schedule.live}, {@code schedule.request}, {@code snapshot}, {@code task},
 * {@code text}, {@code traffic}, {@code upkeep} and {@code watch}.
 */
package io.sinter.schedule;
