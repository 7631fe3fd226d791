/**
 * The third stage: runs one task, within its share of the heap, and has the gate check what it
 * wrote.
 *
 * <p>May use {@code catalog}, {@code disk}, {@code error}, {@code format}, {@code io}, {@code
 * options}, {@code rewrite.copy}, {@code rewrite.resolve}, {@code rewrite.sort}, {@code snapshot},
 * {@code task} and {@code verify}.
 */
package io.sinter.rewrite;
