/**
 * The one commit loop, which compaction, upkeep and table properties share, and the staging and
 * reading back of snapshots for it.
 *
 * <p>May use {@code catalog}, {@code delta}, {@code delta.replay}, {@code error}, {@code io},
 * {@code snapshot} and {@code task}.
 */
package io.sinter.commit.loop;
