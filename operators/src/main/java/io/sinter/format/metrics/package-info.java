/**
 * Adds up the statistics of written columns, for footers and manifest entries.
 *
 * <p>May use {@code format.column}.
 */
package io.sinter.format.metrics;
