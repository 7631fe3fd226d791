/**
 * Gathers what a table's history says of Sinter's work, and shows it as one HTML page.
 *
 * <p>May use {@code catalog}, {@code error}, {@code options}, {@code plan}, {@code schedule},
 * {@code snapshot}, {@code text} and {@code upkeep}.
 */
package io.sinter.report;
