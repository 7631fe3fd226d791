/**
 * Shows a file's stored columns in the table's schema: binds, converts or fills each leaf.
 *
 * <p>May use {@code delta.schema}, {@code error}, {@code format.column}, {@code format.fetch} and
 * {@code format.parquet.read}.
 */
package io.sinter.format.bind;
