/**
 * Parses options, and works out those in force for a table.
 *
 * <p>May use {@code catalog}, {@code error}, {@code table} and {@code text}.
 */
package io.sinter.options;
