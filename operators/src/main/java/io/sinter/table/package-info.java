/**
 * The classes that are released under this package name: the options and the SQLite catalog.
 *
 * <p>May use no other package of Sinter.
 */
package io.sinter.table;
