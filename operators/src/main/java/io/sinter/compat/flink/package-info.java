/**
 * The calls into Flink, and into Iceberg's Flink module, whose signatures differ between releases.
 * Each class has one copy for each Maven profile, under {@code src/main/flink-VERSION}. It uses
 * nothing of Sinter's.
 */
package io.sinter.compat.flink;
