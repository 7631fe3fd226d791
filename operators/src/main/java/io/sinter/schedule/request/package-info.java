/**
 * Work that is asked for once, by a command, an action or a table property.
 *
 * <p>May use {@code catalog}, {@code error}, {@code predicate}, {@code task} and {@code text}.
 */
package io.sinter.schedule.request;
