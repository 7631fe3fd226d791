package io.sinter.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.catalog.CatalogConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.requests.UpdateTableRequestParser;
import org.apache.iceberg.rest.responses.LoadTableResponse;
import org.apache.iceberg.rest.responses.LoadTableResponseParser;

/** Iceberg's REST protocol on loopback, over a real catalog. A test can fail it in several ways. */
public final class RestServer implements AutoCloseable {
  /** What a fault returns to let a request through. */
  public static final int PASS = 0;

  private final SqliteCatalog backend;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private volatile ToIntFunction<String> before = request -> PASS;
  private volatile ToIntFunction<String> after = request -> PASS;
  private volatile UnaryOperator<TableMetadata> shown = UnaryOperator.identity();
  private volatile int token;
  private volatile int expiredStatus;
  private HttpServer server;
  private int port;

  public RestServer(Path directory) {
    backend = new SqliteCatalog(directory);
    start();
  }

  /** The same tables without the server, for the other writers. */
  public Catalog backend() {
    return backend.catalog();
  }

  public CatalogConfig config() {
    return new CatalogConfig(
        Map.of(
            "catalog-type", "rest",
            "uri", "http://127.0.0.1:" + port,
            "credential", "sinter:open-sesame",
            "rest.client.max-retries", "1"));
  }

  /** Such as {@code GET /v1/namespaces/db/tables/t?snapshots=all}. */
  public List<String> requests() {
    return requests;
  }

  /** Sees each request with a valid token, and may answer with a status in place of serving it. */
  public void before(ToIntFunction<String> fault) {
    before = fault;
  }

  /** The same once the request has been served, so that only its reply is lost. */
  public void after(ToIntFunction<String> fault) {
    after = fault;
  }

  /** Changes what clients are shown of a table. */
  public void show(UnaryOperator<TableMetadata> view) {
    shown = view;
  }

  /** Answers the tokens given out so far with this status. */
  public synchronized void expireTokens(int status) {
    expiredStatus = status;
    token++;
  }

  /** Listens, on the same port as before. */
  public void start() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    port = server.getAddress().getPort();
    server.setExecutor(threads);
    server.createContext("/", this::answer);
    server.start();
  }

  /** Refuses connections. */
  public void stop() {
    server.stop(0);
  }

  private void answer(HttpExchange call) throws IOException {
    String request = call.getRequestMethod() + " " + call.getRequestURI();
    String body = new String(call.getRequestBody().readAllBytes(), UTF_8);
    requests.add(request);
    String reply = "{\"access_token\":\"t" + token + "\",\"token_type\":\"bearer\"}";
    int status = PASS;
    if (!request.endsWith("/tokens")) {
      boolean valid =
          ("Bearer t" + token).equals(call.getRequestHeaders().getFirst("Authorization"));
      status = valid ? before.applyAsInt(request) : expiredStatus;
      try {
        if (status == PASS) {
          reply = serve(call, body);
          status = after.applyAsInt(request);
        }
      } catch (CommitFailedException e) {
        status = 409;
      } catch (ValidationException e) {
        status = 400;
      } catch (NoSuchTableException e) {
        status = 404;
      }
    }
    if (status != PASS) {
      reply =
          "{\"error\":{\"message\":\"status %d\",\"type\":\"Fault\",\"code\":%1$d}}"
              .formatted(status);
    }
    try (call) {
      // Or a client would first find its old connection cut, when a test wants it refused.
      call.getResponseHeaders().add("Connection", "close");
      call.sendResponseHeaders(status == PASS ? 200 : status, 0);
      call.getResponseBody().write(reply.getBytes(UTF_8));
    }
  }

  private String serve(HttpExchange call, String body) {
    String[] path = call.getRequestURI().getPath().split("/", -1);
    String query = String.valueOf(call.getRequestURI().getQuery());
    if (path.length < 6) {
      return list(path, query).replace('\'', '"');
    }
    TableIdentifier table = TableIdentifier.of(path[3], path[5]);
    TableMetadata current =
        call.getRequestMethod().equals("POST")
            ? CatalogHandlers.updateTable(backend(), table, UpdateTableRequestParser.fromJson(body))
                .tableMetadata()
            : ((BaseTable) backend().loadTable(table)).operations().current();
    TableMetadata metadata = shown.apply(current);
    return LoadTableResponseParser.toJson(
        LoadTableResponse.builder()
            .withTableMetadata(query.equals("snapshots=refs") ? withoutHistory(metadata) : metadata)
            .build());
  }

  /** With only the snapshots that branches and tags point to. */
  public static TableMetadata withoutHistory(TableMetadata metadata) {
    return TableMetadata.buildFrom(metadata)
        .withMetadataLocation(metadata.metadataFileLocation())
        .suppressHistoricalSnapshots()
        .build();
  }

  private String list(String[] path, String query) {
    if (path[2].equals("config")) {
      return "{'defaults':{},'overrides':{}}";
    } else if (path.length == 3) {
      return ((SupportsNamespaces) backend())
          .listNamespaces().stream()
              .filter(top -> !query.contains("parent="))
              .map(top -> "['" + top + "']")
              .collect(Collectors.joining(",", "{'namespaces':[", "]}"));
    }
    return backend().listTables(Namespace.of(path[3])).stream()
        .map(table -> "{'namespace':['%s'],'name':'%s'}".formatted(path[3], table.name()))
        .collect(Collectors.joining(",", "{'identifiers':[", "]}"));
  }

  @Override
  public void close() {
    stop();
    threads.shutdownNow();
    backend.close();
  }
}
