/**
 * The first stage: finds tables, and polls them for new snapshots and properties.
 *
 * <p>May use {@code catalog}, {@code error} and {@code options}.
 */
package io.sinter.watch;
