/**
 * The commands that run the stages, or show their work.
 *
 * <p>May use {@code catalog}, {@code cli.config}, {@code cli.output}, {@code console}, {@code
 * demo}, {@code doctor}, {@code error}, {@code flink}, {@code io}, {@code options}, {@code plan},
 * {@code predicate}, {@code report}, {@code schedule}, {@code snapshot}, {@code sql}, {@code
 * status}, {@code text} and {@code upkeep}.
 */
package io.sinter.cli.commands;
