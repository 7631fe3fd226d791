/**
 * The public API for Iceberg's maintenance actions, without Spark.
 *
 * <p>May use {@code catalog}, {@code error}, {@code flink}, {@code options}, {@code schedule},
 * {@code snapshot}, {@code table}, {@code task}, {@code text} and {@code upkeep}.
 */
package io.sinter.actions;
