/**
 * Rewrites manifests, clustered by partition: the {@code checkpoint} command.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code delta.log}, {@code delta.replay}, {@code
 * error}, {@code options}, {@code snapshot}, {@code text} and {@code upkeep}.
 */
package io.sinter.upkeep.manifests;
