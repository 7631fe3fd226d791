package io.sinter.catalog;

import java.io.Closeable;
import java.io.IOException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.RESTException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A catalog that is opened on first use, and again when its token is refused. Iceberg's REST client
 * stops renewing a token for good once a renewal has failed, as in any outage. Thread-safe.
 */
final class CatalogConnection implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogConnection.class);

  private final Supplier<Catalog> opener;
  private @Nullable Catalog current;

  /** Closing a catalog closes its connections to the store, which work in flight may still use. */
  private @Nullable Catalog previous;

  private boolean closed;

  CatalogConnection(Supplier<Catalog> opener) {
    this.opener = opener;
  }

  synchronized Catalog catalog() {
    if (current == null) {
      current = opener.get();
    }
    return current;
  }

  /** Makes a call that is safe to repeat. It holds no lock, so one that hangs delays no other. */
  <T> T read(Function<Catalog, T> call) {
    Catalog used = catalog();
    try {
      return call.apply(used);
    } catch (RESTException e) {
      if (!mayBeTheToken(e)) {
        throw e;
      }
      return signInAgain(used, call);
    }
  }

  /**
   * An expired token is answered with 401 or 419. Iceberg's client drops a status that it has no
   * exception for, so any such status may be the latter.
   */
  private static boolean mayBeTheToken(Throwable failure) {
    return failure instanceof NotAuthorizedException
        || (failure.getClass() == RESTException.class && failure.getCause() == null);
  }

  /** Calls that are refused at the same time each sign in, and the first to succeed is kept. */
  @SuppressWarnings("ReferenceEquality")
  private <T> T signInAgain(Catalog refused, Function<Catalog, T> call) {
    if (catalog() == refused) {
      Catalog fresh = opener.get();
      try {
        T result = call.apply(fresh);
        if (adopt(refused, fresh)) {
          return result;
        }
      } catch (RuntimeException | Error e) {
        if (mayBeTheToken(e)) {
          // It was not. One forbidden table must not cost the others their connection.
          close(fresh);
        } else {
          adopt(refused, fresh);
        }
        throw e;
      }
    }
    return call.apply(catalog());
  }

  /** Closes the fresh catalog instead if another came first, or this connection has been closed. */
  @SuppressWarnings("ReferenceEquality")
  private boolean adopt(Catalog refused, Catalog fresh) {
    Catalog spare = fresh;
    synchronized (this) {
      if (current == refused && !closed) {
        LOG.info("Signed in to catalog {} again, as its token was refused", fresh.name());
        spare = previous;
        previous = refused;
        current = fresh;
      }
    }
    close(spare);
    return spare != fresh;
  }

  @Override
  public synchronized void close() {
    closed = true;
    close(previous);
    close(current);
  }

  private static void close(@Nullable Catalog catalog) {
    try {
      if (catalog instanceof Closeable closeable) {
        closeable.close();
      }
    } catch (IOException | RuntimeException e) {
      // Its message may quote a credential.
      LOG.warn("Cannot close a catalog: {}", e.getClass().getName());
    }
  }
}
