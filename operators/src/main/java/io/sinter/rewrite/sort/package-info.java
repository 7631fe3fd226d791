/**
 * Copies live rows in a sort order or z-order. The sorter itself is passed in.
 *
 * <p>May use {@code catalog}, {@code format}, {@code options}, {@code rewrite.copy} and {@code
 * task}.
 */
package io.sinter.rewrite.sort;
