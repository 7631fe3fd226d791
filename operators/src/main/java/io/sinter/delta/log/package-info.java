/**
 * The files of a Delta Lake table's log, and the actions in them. It alone uses Delta Kernel.
 *
 * <p>May use {@code error} and {@code io}.
 */
package io.sinter.delta.log;
