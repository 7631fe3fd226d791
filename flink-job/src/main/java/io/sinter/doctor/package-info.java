/**
 * Checks a configuration before the job starts, and leaves nothing behind.
 *
 * <p>May use {@code catalog}, {@code cli.config}, {@code error}, {@code io}, {@code options} and
 * {@code text}.
 */
package io.sinter.doctor;
