/**
 * The run-length encoding that Parquet's reader and writer share.
 *
 * <p>May use {@code format.column}.
 */
package io.sinter.format.parquet;
