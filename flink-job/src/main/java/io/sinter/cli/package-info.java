/**
 * The entry point of the command line.
 *
 * <p>May use {@code catalog}, {@code cli.commands}, {@code cli.output}, {@code demo}, {@code error}
 * and {@code flink}.
 */
package io.sinter.cli;
