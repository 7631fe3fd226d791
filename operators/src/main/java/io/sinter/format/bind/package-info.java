/**
 * Shows a file's stored columns in the table's schema: binds, converts or fills each leaf.
 *
 * <p>May use {@code error}, {@code format.column} and {@code format.fetch}.
 */
package io.sinter.format.bind;
