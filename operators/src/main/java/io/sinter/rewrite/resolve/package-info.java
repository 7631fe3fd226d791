/**
 * Turns the position and equality deletes on some data files into bitmaps of dead rows.
 *
 * <p>May use {@code catalog}, {@code disk}, {@code format}, {@code options}, {@code snapshot} and
 * {@code task}.
 */
package io.sinter.rewrite.resolve;
