/**
 * Writes Parquet's pages, indexes and footers.
 *
 * <p>May use {@code error}, {@code format.column}, {@code format.metrics} and {@code
 * format.parquet}.
 */
package io.sinter.format.parquet.write;
