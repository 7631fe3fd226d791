/**
 * Reads Parquet's footers and pages, without assembling records.
 *
 * <p>May use {@code error}, {@code format.column}, {@code format.fetch} and {@code format.parquet}.
 */
package io.sinter.format.parquet.read;
