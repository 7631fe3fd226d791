/**
 * Reads and writes Avro data files.
 *
 * <p>May use {@code format.column}, {@code format.fetch} and {@code format.row}.
 */
package io.sinter.format.avro;
