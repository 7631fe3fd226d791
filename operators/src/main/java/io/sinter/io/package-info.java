/**
 * Storage: metering, parallel requests, listings and the spelling of locations.
 *
 * <p>May use {@code error}.
 */
package io.sinter.io;
