/**
 * Parses options, and works out those in force for a table.
 *
 * <p>May use {@code error}, {@code table} and {@code text}.
 */
package io.sinter.options;
