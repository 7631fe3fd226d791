/**
 * The immutable values that the stages hand each other.
 *
 * <p>May use {@code catalog}, {@code error}, {@code io}, {@code options} and {@code snapshot}.
 */
package io.sinter.task;
