package io.sinter.watch;

import io.sinter.catalog.NamespaceProperties;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.catalog.Namespace;

/** Asks the catalog about each namespace once in an interval, however many tables it has. */
final class PolledNamespaces implements NamespaceProperties {
  private record Polled(Instant at, Map<String, String> properties) {}

  private final NamespaceProperties catalog;
  private final Duration interval;
  private final InstantSource clock;
  private final Map<Namespace, Polled> polled = new ConcurrentHashMap<>();

  PolledNamespaces(NamespaceProperties catalog, Duration interval, InstantSource clock) {
    this.catalog = catalog;
    this.interval = interval;
    this.clock = clock;
  }

  /**
   * While one thread asks, the others go on with the last answer, so a call that hangs stops one.
   */
  @Override
  public Map<String, String> of(Namespace namespace) {
    Instant now = clock.instant();
    Polled last = polled.get(namespace);
    if (last != null
        && (now.isBefore(last.at().plus(interval))
            || !polled.replace(namespace, last, new Polled(now, last.properties())))) {
      return last.properties();
    }
    Map<String, String> properties = catalog.of(namespace);
    polled.put(namespace, new Polled(now, properties));
    return properties;
  }
}
