/**
 * A Delta table's columns, partition values and statistics, in Iceberg's terms and back.
 *
 * <p>May use {@code delta.log} and {@code error}.
 */
package io.sinter.delta.schema;
