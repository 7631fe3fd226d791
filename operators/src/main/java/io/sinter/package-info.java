/**
 * The public API: {@link io.sinter.Sinter} attaches compaction to a Flink job.
 *
 * <p>May use {@code catalog}, {@code flink}, {@code options}, {@code schedule} and {@code table}.
 */
package io.sinter;
