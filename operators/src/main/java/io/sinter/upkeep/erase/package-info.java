/**
 * Finds what still holds the values of some rows: files in storage, and whatever keeps those there.
 *
 * <p>May use {@code catalog}, {@code error}, {@code format}, {@code io}, {@code options}, {@code
 * snapshot}, {@code text} and {@code upkeep}.
 */
package io.sinter.upkeep.erase;
