/**
 * The calls into Iceberg whose signatures differ between releases. Each class has one copy for each
 * Maven profile, under {@code src/main/flink-VERSION}. It uses nothing of Sinter's, and no Flink.
 */
package io.sinter.compat.iceberg;
