/**
 * Reads the files that say how often readers query each table.
 *
 * <p>May use {@code catalog}, {@code error}, {@code predicate} and {@code text}.
 */
package io.sinter.traffic;
