/**
 * How the gate reads files. It binds, converts, fills and decodes a second time on purpose, and
 * shares with the copier only the fetching of bytes, the parsing of footers and decompression.
 *
 * <p>May use {@code catalog}, {@code delta.schema}, {@code error}, {@code format.fetch}, {@code
 * format.orc}, {@code format.parquet.read} and {@code io}.
 */
package io.sinter.verify.read;
