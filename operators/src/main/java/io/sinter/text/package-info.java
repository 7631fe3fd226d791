/**
 * Reads the text that people write, and writes the figures that they read.
 *
 * <p>May use {@code error}.
 */
package io.sinter.text;
