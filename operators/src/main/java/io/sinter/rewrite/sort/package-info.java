/**
 * Copies live rows in a sort order or z-order, or into the partitions of another spec.
 *
 * <p>May use {@code catalog}, {@code disk}, {@code error}, {@code format}, {@code rewrite.copy},
 * {@code snapshot} and {@code task}.
 */
package io.sinter.rewrite.sort;
