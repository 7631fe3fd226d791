/**
 * A worker's own disk: checksummed files, a sorter that spills, and the key cache. It knows nothing
 * of what a key or a delete means. Its failures, and only they, are a checked {@code IOException},
 * so that a caller cannot take them for the store's.
 *
 * <p>May use {@code snapshot}.
 */
package io.sinter.disk;
