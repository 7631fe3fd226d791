/**
 * The second stage: a function, with no I/O, from a table's files and options to groups of files to
 * work on.
 *
 * <p>May use {@code delta}, {@code options}, {@code plan.layout}, {@code snapshot} and {@code
 * task}.
 */
package io.sinter.plan;
