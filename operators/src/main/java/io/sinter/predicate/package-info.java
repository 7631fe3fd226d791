/**
 * Turns SQL conditions into Iceberg expressions and partition filters.
 *
 * <p>May use {@code catalog}, {@code error}, {@code snapshot} and {@code text}.
 */
package io.sinter.predicate;
