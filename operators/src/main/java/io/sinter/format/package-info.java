/**
 * Reads and writes a table's data files, whatever their format, as Parquet's leaves.
 *
 * <p>May use {@code catalog}, {@code delta.schema}, {@code error}, {@code format.avro}, {@code
 * format.bind}, {@code format.column}, {@code format.fetch}, {@code format.metrics}, {@code
 * format.orc}, {@code format.parquet.read}, {@code format.parquet.write}, {@code format.row},
 * {@code io}, {@code options} and {@code snapshot}.
 */
package io.sinter.format;
