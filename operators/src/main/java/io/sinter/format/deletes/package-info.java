/**
 * Reads and writes position delete files and deletion vectors.
 *
 * <p>May use {@code catalog}, {@code compat.iceberg}, {@code format} and {@code snapshot}.
 */
package io.sinter.format.deletes;
