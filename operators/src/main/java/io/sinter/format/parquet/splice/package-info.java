/**
 * Copies Parquet row groups as bytes, and decides which are fit for that.
 *
 * <p>May use {@code catalog}, {@code format.bind}, {@code format.column}, {@code format.fetch},
 * {@code format.metrics}, {@code format.parquet.read}, {@code format.parquet.write} and {@code io}.
 */
package io.sinter.format.parquet.splice;
