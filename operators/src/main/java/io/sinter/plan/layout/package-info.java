/**
 * Which files belong together: tiers of similar size, and the sorted runs of a clustered table.
 *
 * <p>May use {@code options}, {@code snapshot} and {@code task}.
 */
package io.sinter.plan.layout;
