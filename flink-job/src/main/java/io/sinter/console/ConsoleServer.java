package io.sinter.console;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.cli.config.CommandContext;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.io.IoParallelism;
import io.sinter.status.LiveJob;
import io.sinter.status.RemoteJob;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.ExecutorService;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The console's HTTP server. It lets a request in or not, and leaves the answer to {@link Routes}.
 */
@Internal
public final class ConsoleServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ConsoleServer.class);
  private static final int MAX_URI_LENGTH = 8192;

  /** The report has its style inline, and the chart sets some. No script is inline. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final Access access;
  private final CatalogConfig catalog;
  private final HttpServer server;
  private final Readings readings;
  private final ExecutorService threads = IoParallelism.threadPerJob("http");

  private ConsoleServer(
      Access access, CatalogConfig catalog, HttpServer server, Readings readings) {
    this.access = access;
    this.catalog = catalog;
    this.server = server;
    this.readings = readings;
  }

  /** Shows the tables that {@code status} would, until it is closed. */
  public static ConsoleServer start(
      Access access, CommandContext context, List<String> tables, @Nullable LiveJob job) {
    HttpServer server;
    try {
      server = HttpServer.create(access.address(), 0);
    } catch (IOException e) {
      throw SinterException.badInput(
          "Cannot serve the console on port %d: %s"
              .formatted(access.address().getPort(), Problem.cause(e)));
    }
    ConsoleServer console =
        new ConsoleServer(access, context.catalog(), server, new Readings(context, tables, job));
    server.createContext("/", console::handle);
    server.setExecutor(console.threads);
    server.start();
    return console;
  }

  /** Where a browser on this machine finds it. */
  public URI url() {
    InetAddress bound = access.address().getAddress();
    try {
      return new URI(
          "http",
          null,
          bound.isAnyLocalAddress() ? "localhost" : bound.getHostAddress(),
          server.getAddress().getPort(),
          "/",
          null,
          null);
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Routes.Answer answer = answer(exchange);
      Headers headers = exchange.getResponseHeaders();
      headers.set("Content-Type", answer.type() + "; charset=utf-8");
      headers.set("Content-Security-Policy", POLICY);
      headers.set("X-Content-Type-Options", "nosniff");
      headers.set("Cache-Control", "no-store");
      byte[] body = answer.body().getBytes(StandardCharsets.UTF_8);
      boolean headOnly = exchange.getRequestMethod().equals("HEAD");
      exchange.sendResponseHeaders(answer.status(), headOnly ? -1 : body.length);
      if (!headOnly) {
        exchange.getResponseBody().write(body);
      }
    }
  }

  private Routes.Answer answer(HttpExchange exchange) {
    Headers asked = exchange.getRequestHeaders();
    if (!access.knowsHost(
        asked.getOrDefault("Host", List.of()), exchange.getLocalAddress().getAddress())) {
      return Routes.Answer.text(
          403, "The console does not answer to this host name. See --allow-host.");
    } else if (!access.admits(StringUtils.defaultString(asked.getFirst("Authorization")))) {
      exchange.getResponseHeaders().set("WWW-Authenticate", RemoteJob.CHALLENGE);
      return Routes.Answer.text(
          401, "The console needs its token: as the password of any user, or as a bearer token.");
    } else if (!List.of("GET", "HEAD").contains(exchange.getRequestMethod())) {
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      return Routes.Answer.text(405, "The console is read-only.");
    } else if (exchange.getRequestURI().toString().length() > MAX_URI_LENGTH) {
      return Routes.Answer.text(414, "An address may have " + MAX_URI_LENGTH + " characters.");
    }
    try {
      return new Routes(readings).answer(exchange.getRequestURI());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Routes.Answer.text(503, "The console is stopping.");
    } catch (IOException | RuntimeException e) {
      String message = catalog.describe(e).message();
      LOG.warn("The console cannot answer: {}", message);
      return Routes.Answer.text(500, message);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    IoParallelism.stop(threads);
    readings.close();
  }
}
