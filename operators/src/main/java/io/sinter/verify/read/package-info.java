/**
 * How the gate reads files. It binds, converts, fills and decodes a second time on purpose, and
 * shares with the copier only the fetching of bytes, the parsing of footers and decompression.
 */
package io.sinter.verify.read;
