/**
 * Fetches the bytes of files ahead of their use, in bounded memory.
 *
 * <p>May use {@code error} and {@code io}.
 */
package io.sinter.format.fetch;
