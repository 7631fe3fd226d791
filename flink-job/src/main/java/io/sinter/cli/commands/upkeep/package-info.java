/**
 * The commands that rewrite no data file.
 *
 * <p>May use {@code catalog}, {@code cli.commands}, {@code cli.config}, {@code cli.output}, {@code
 * error}, {@code flink.pass} and {@code upkeep}.
 */
package io.sinter.cli.commands.upkeep;
