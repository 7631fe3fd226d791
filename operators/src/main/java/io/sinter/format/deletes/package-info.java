/**
 * Reads and writes position delete files and deletion vectors.
 *
 * <p>May use {@code catalog}, {@code compat.iceberg}, {@code delta.log}, {@code format} and {@code
 * snapshot}.
 */
package io.sinter.format.deletes;
