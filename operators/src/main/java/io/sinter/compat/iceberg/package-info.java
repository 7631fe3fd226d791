/**
 * The calls into Iceberg whose signatures differ between releases. Each class has one copy for each
 * Maven profile, under {@code src/main/flink-VERSION}.
 *
 * <p>May use no other package.
 */
package io.sinter.compat.iceberg;
