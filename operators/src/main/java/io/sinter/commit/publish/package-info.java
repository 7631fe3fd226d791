/**
 * Builds the snapshots of a published branch from the files of its source.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code error}, {@code format}, {@code io},
 * {@code options}, {@code snapshot}, {@code task} and {@code verify}.
 */
package io.sinter.commit.publish;
