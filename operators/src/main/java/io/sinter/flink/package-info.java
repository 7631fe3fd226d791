/**
 * The stages as Flink operators, with their serializers, feedback and metrics.
 *
 * <p>May use {@code catalog}, {@code commit}, {@code disk}, {@code error}, {@code io}, {@code
 * options}, {@code rewrite}, {@code schedule}, {@code task} and {@code watch}.
 */
package io.sinter.flink;
