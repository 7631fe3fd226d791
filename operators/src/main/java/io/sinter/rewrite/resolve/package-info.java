/**
 * Turns the position and equality deletes on some data files into bitmaps of dead rows.
 *
 * <p>May use {@code catalog}, {@code format}, {@code options} and {@code snapshot}.
 */
package io.sinter.rewrite.resolve;
