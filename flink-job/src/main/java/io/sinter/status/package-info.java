/**
 * The state of many tables, with what a running job is doing to them.
 *
 * <p>May use {@code catalog}, {@code cli.config}, {@code cli.output}, {@code error}, {@code flink},
 * {@code io}, {@code options}, {@code plan}, {@code schedule}, {@code snapshot} and {@code text}.
 */
package io.sinter.status;
