/**
 * The second table format. A Delta table is shown to all other packages as an Iceberg table whose
 * manifests exist only in memory, and what they commit to that becomes a commit in its log.
 *
 * <p>May use {@code delta.log}, {@code delta.replay}, {@code delta.schema}, {@code error} and
 * {@code io}.
 */
package io.sinter.delta;
