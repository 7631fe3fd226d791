/**
 * Turns the flags and the job's YAML file into a catalog, settings and a place to run.
 *
 * <p>May use {@code catalog}, {@code cli.output}, {@code error}, {@code flink}, {@code options},
 * {@code schedule} and {@code text}.
 */
package io.sinter.cli.config;
