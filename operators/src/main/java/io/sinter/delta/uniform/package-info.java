/**
 * UniForm: a Delta table's files, written out as Iceberg metadata for Iceberg's readers.
 *
 * <p>May use {@code delta}, {@code delta.log}, {@code delta.replay}, {@code delta.schema}, {@code
 * error} and {@code io}.
 */
package io.sinter.delta.uniform;
