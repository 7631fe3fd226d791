/**
 * Flink's external sorter, as the sorter of a rewrite.
 *
 * <p>May use {@code compat.flink}, {@code error} and {@code rewrite}.
 */
package io.sinter.flink.sort;
