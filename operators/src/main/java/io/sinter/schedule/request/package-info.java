/**
 * Work that is asked for once, by a command, an action or a table property.
 *
 * <p>May use {@code catalog}, {@code delta.replay}, {@code delta.schema}, {@code error}, {@code
 * options}, {@code plan.layout}, {@code predicate}, {@code snapshot}, {@code task} and {@code
 * text}.
 */
package io.sinter.schedule.request;
