/**
 * Failures with a stable code, and a message for whoever is on call.
 *
 * <p>May use no other package of Sinter.
 */
package io.sinter.error;
