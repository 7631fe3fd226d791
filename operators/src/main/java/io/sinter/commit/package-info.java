/**
 * The fourth stage: validates a plan's results against the head of the branch, rebases them over
 * newer deletes, and commits them.
 *
 * <p>May use {@code catalog}, {@code commit.loop}, {@code commit.publish}, {@code format}, {@code
 * io}, {@code options}, {@code snapshot}, {@code task} and {@code verify}.
 */
package io.sinter.commit;
