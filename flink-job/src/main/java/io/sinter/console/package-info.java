/**
 * Serves the state of the fleet as web pages and as JSON. It changes nothing.
 *
 * <p>May use {@code catalog}, {@code cli.config}, {@code cli.output}, {@code error}, {@code io},
 * {@code options}, {@code report}, {@code schedule}, {@code status} and {@code text}.
 */
package io.sinter.console;
