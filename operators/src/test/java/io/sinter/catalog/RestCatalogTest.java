package io.sinter.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's REST client against a catalog whose tokens and storage keys change. */
class RestCatalogTest {
  private static final TableName ORDERS = TableName.parse("db.orders");

  private final AtomicInteger signIns = new AtomicInteger();
  private volatile String token = "first-token";
  private volatile String storageKey = "first-key";
  private volatile boolean secretIsValid = true;
  private volatile String lastQuery;
  private Instant now = Instant.EPOCH;
  private String metadata;
  private HttpServer server;
  private CatalogTables tables;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    var table = (HasTableOperations) TestTable.builder().at(directory).table();
    metadata = TableMetadataParser.toJson(table.operations().current());
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
    Map<String, String> properties =
        Map.of(
            "catalog-type", "rest",
            "uri", "http://127.0.0.1:" + server.getAddress().getPort(),
            "snapshot-loading-mode", "refs",
            "credential", "sinter:open-sesame");
    tables = new CatalogTables(new CatalogConfig(properties), () -> now);
  }

  @AfterEach
  void stop() {
    tables.close();
    server.stop(0);
  }

  private void answer(HttpExchange call) throws IOException {
    String path = call.getRequestURI().getPath();
    boolean signedIn =
        ("Bearer " + token).equals(call.getRequestHeaders().getFirst("Authorization"));
    if (path.endsWith("/tokens") && secretIsValid) {
      signIns.incrementAndGet();
      send(call, 200, "{'access_token':'" + token + "','token_type':'bearer'}");
    } else if (path.endsWith("/tokens")) {
      send(call, 401, "{'error':'invalid_client','error_description':'open-sesame is revoked'}");
    } else if (!signedIn || path.endsWith("/forbidden")) {
      send(call, 401, "{'error':{'message':'no','type':'NotAuthorizedException','code':401}}");
    } else if (path.endsWith("/orders")) {
      lastQuery = call.getRequestURI().getQuery();
      send(call, 200, "{'metadata':" + metadata + ",'config':{'key':'" + storageKey + "'}}");
    } else if (path.endsWith("/namespaces")) {
      send(call, 200, "{'namespaces':[['db']]}");
    } else if (path.endsWith("/tables")) {
      send(call, 200, "{'identifiers':[{'namespace':['db'],'name':'orders'}]}");
    } else {
      send(call, 200, "{'defaults':{},'overrides':{}}");
    }
  }

  private static void send(HttpExchange call, int status, String json) throws IOException {
    try (call) {
      call.sendResponseHeaders(status, 0);
      call.getResponseBody().write(json.replace('\'', '"').getBytes(UTF_8));
    }
  }

  @Test
  void aRefusedTokenIsReplacedOnceForAllTables() {
    TableHandle one = tables.handle(ORDERS);
    TableHandle other = tables.handle(ORDERS);
    String uuid = one.refresh().uuid();
    other.refresh();

    token = "second-token";
    assertThat(one.refresh().uuid()).isEqualTo(uuid);
    assertThat(other.refresh().uuid()).isEqualTo(uuid);
    assertThat(signIns).hasValue(2);

    token = "third-token";
    assertThat(tables.matching(TableName.parse("db.*"))).containsExactly(ORDERS);
  }

  @Test
  void aForbiddenTableLeavesTheConnectionAlone() {
    Catalog before = tables.catalog();

    assertThatThrownBy(() -> tables.load(TableName.parse("db.forbidden")))
        .hasMessage("Cannot load table db.forbidden: Not authorized: no");

    assertThat(tables.catalog()).isSameAs(before);
  }

  @Test
  void aRevokedSecretIsReportedButNotShownAndMayComeBack() {
    TableHandle handle = tables.handle(ORDERS);
    String uuid = handle.refresh().uuid();
    token = "second-token";
    secretIsValid = false;

    assertThatThrownBy(handle::refresh)
        .hasMessageStartingWith("Cannot reach catalog sinter")
        .hasMessageContaining("**** is revoked")
        .hasNoCause()
        .extracting(failure -> Problem.of(failure).code())
        .isEqualTo(Code.CATALOG_UNREACHABLE);

    secretIsValid = true;
    assertThat(handle.refresh().uuid()).isEqualTo(uuid);
  }

  @Test
  void storageKeysAreFetchedAgainBeforeTheyCanExpire() {
    TableHandle handle = tables.handle(ORDERS);
    handle.refresh();
    storageKey = "second-key";
    assertThat(handle.refresh().io().properties()).containsEntry("key", "first-key");

    now = now.plus(Duration.ofMinutes(6));

    assertThat(handle.refresh().io().properties()).containsEntry("key", "second-key");
  }

  @Test
  void aCatalogThatIgnoresTheParentNamespaceIsListedOnce() {
    assertThat(tables.matching(TableName.parse("*"))).containsExactly(ORDERS);
  }

  @Test
  void allSnapshotsAreAlwaysLoaded() {
    tables.load(ORDERS);

    assertThat(lastQuery).isEqualTo("snapshots=all");
  }

  @Test
  void anOutageHasItsOwnCode() {
    tables.load(ORDERS);
    server.stop(0);

    assertThatThrownBy(() -> tables.load(ORDERS))
        .hasMessageContaining("Connection refused")
        .extracting(failure -> Problem.of(failure).code())
        .isEqualTo(Code.CATALOG_UNREACHABLE);
  }
}
