/**
 * The demos, on tables of their own.
 *
 * <p>May use {@code catalog}, {@code commit}, {@code compat.iceberg}, {@code error}, {@code flink},
 * {@code options}, {@code report}, {@code rewrite}, {@code schedule}, {@code snapshot}, {@code
 * table}, {@code task}, {@code text} and {@code verify}.
 */
package io.sinter.demo;
