/**
 * The commands that need no cluster.
 *
 * <p>May use {@code catalog}, {@code cli.commands}, {@code cli.config}, {@code cli.output}, {@code
 * error} and {@code upkeep}.
 */
package io.sinter.cli.commands.upkeep;
