/**
 * Copies live rows into new data files, in their order.
 *
 * <p>May use {@code catalog}, {@code format}, {@code options} and {@code task}.
 */
package io.sinter.rewrite.copy;
