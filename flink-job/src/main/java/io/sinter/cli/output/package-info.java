/**
 * Prints results, as text or as JSON.
 *
 * <p>May use {@code catalog}, {@code error}, {@code io}, {@code plan}, {@code schedule}, {@code
 * snapshot}, {@code task}, {@code text} and {@code upkeep}.
 */
package io.sinter.cli.output;
