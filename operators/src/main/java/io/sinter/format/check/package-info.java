/**
 * Finds the files that are damaged, or that a rewrite could not carry faithfully.
 *
 * <p>May use {@code catalog}, {@code error}, {@code format}, {@code options}, {@code snapshot} and
 * {@code text}.
 */
package io.sinter.format.check;
