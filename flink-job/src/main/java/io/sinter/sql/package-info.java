/**
 * Flink SQL: a catalog with Sinter's procedures, Delta Lake's spellings of them, and a session.
 *
 * <p>May use {@code catalog}, {@code compat.flink}, {@code error}, {@code flink}, {@code format},
 * {@code options}, {@code schedule}, {@code task}, {@code text} and {@code upkeep}.
 */
package io.sinter.sql;
