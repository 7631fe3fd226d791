/**
 * The calls that only tests make, and whose signatures differ between releases. Each class has one
 * copy for each Maven profile, under {@code src/test/flink-VERSION}.
 */
package io.sinter.testing.compat;
