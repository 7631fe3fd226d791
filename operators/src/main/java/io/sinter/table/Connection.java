package io.sinter.table;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A catalog that is opened on first use, and again when its token is refused. Iceberg's REST client
 * stops renewing a token for good once a renewal has failed, as in any outage. Thread-safe.
 */
final class Connection implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  private final Supplier<Catalog> opener;
  private @Nullable Catalog current;

  /** Closing a catalog closes its connections to the store, which work in flight may still use. */
  private @Nullable Catalog previous;

  Connection(Supplier<Catalog> opener) {
    this.opener = opener;
  }

  synchronized Catalog catalog() {
    if (current == null) {
      current = opener.get();
    }
    return current;
  }

  /** Makes a call that is safe to repeat. */
  <T> T read(Function<Catalog, T> call) {
    Catalog used = catalog();
    try {
      return call.apply(used);
    } catch (NotAuthorizedException refused) {
      return signInAgain(used, call);
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private synchronized <T> T signInAgain(Catalog refused, Function<Catalog, T> call) {
    if (current != refused) {
      return call.apply(catalog());
    }
    Catalog fresh = opener.get();
    boolean accepted = true;
    try {
      return call.apply(fresh);
    } catch (NotAuthorizedException notTheToken) {
      // One forbidden table must not cost the others their connection.
      accepted = false;
      throw notTheToken;
    } finally {
      if (accepted) {
        LOG.info("Signed in to catalog {} again, as its token was refused", fresh.name());
        close(previous);
        previous = refused;
        current = fresh;
      } else {
        close(fresh);
      }
    }
  }

  @Override
  public synchronized void close() {
    close(previous);
    close(current);
  }

  private static void close(@Nullable Catalog catalog) {
    try {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException e) {
      // Its message may quote a credential.
      LOG.warn("Cannot close a catalog: {}", e.getClass().getName());
    }
  }
}
