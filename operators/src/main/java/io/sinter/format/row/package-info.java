/**
 * Turns leaves into rows and back: for keys, for sorts, and for the formats that store rows.
 *
 * <p>May use {@code error} and {@code format.column}.
 */
package io.sinter.format.row;
