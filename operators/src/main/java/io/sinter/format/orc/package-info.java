/**
 * Reads and writes ORC data files.
 *
 * <p>May use {@code format.column} and {@code format.row}.
 */
package io.sinter.format.orc;
