/**
 * Batches of rows, held a leaf at a time: what every format's reader and writer speak.
 *
 * <p>May use no other package of Sinter.
 */
package io.sinter.format.column;
