/**
 * The gate: proves that a candidate changes no row. It shares no delete logic with what it checks.
 *
 * <p>May use {@code catalog}, {@code disk}, {@code error}, {@code io}, {@code options}, {@code
 * snapshot}, {@code task}, {@code verify.keys}, {@code verify.read} and {@code verify.splice}.
 */
package io.sinter.verify;
