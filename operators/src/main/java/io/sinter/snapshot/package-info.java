/**
 * What snapshots hold: their live files, which deletes apply to which data, and Sinter's receipts.
 *
 * <p>May use {@code catalog}, {@code error}, {@code io} and {@code options}.
 */
package io.sinter.snapshot;
