/**
 * How the gate finds the rows that equality deletes kill. It prunes, indexes and joins with code of
 * its own. With the resolver it shares only the local disk, and checks what the sorter returns.
 *
 * <p>May use {@code catalog}, {@code disk}, {@code error}, {@code snapshot} and {@code
 * verify.read}.
 */
package io.sinter.verify.keys;
