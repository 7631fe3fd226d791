/**
 * The calls into Flink, and into Iceberg's Flink module, whose signatures differ between releases.
 * Each class has one copy for each Maven profile, under {@code src/main/flink-VERSION}.
 *
 * <p>May use no other package.
 */
package io.sinter.compat.flink;
