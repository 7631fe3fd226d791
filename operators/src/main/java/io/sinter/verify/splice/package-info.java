/**
 * How the gate checks row groups that were copied as bytes. It shares with the copier only the
 * fetching of bytes, the parsing of footers and decompression.
 *
 * <p>May use {@code catalog}, {@code error}, {@code format.fetch}, {@code format.parquet.read},
 * {@code io} and {@code verify.read}.
 */
package io.sinter.verify.splice;
