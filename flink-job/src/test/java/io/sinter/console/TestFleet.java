package io.sinter.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.options.JobSettings;
import io.sinter.status.LiveJob;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** Tables in a SQLite catalog, whose calls the console's side counts and can lose. */
final class TestFleet implements AutoCloseable {
  static final String SECRET = "dummy-secret-of-the-store";
  static final AtomicInteger CALLS = new AtomicInteger();
  static volatile boolean down;

  final SqliteCatalog catalog;
  private final CatalogTables seen;

  /** Public, for Iceberg to load it by name. */
  public static final class Counted extends JdbcCatalog {
    private static void call() {
      CALLS.incrementAndGet();
      if (down) {
        throw new UncheckedIOException(
            new java.net.ConnectException("Connection refused for " + SECRET));
      }
    }

    @Override
    public Table loadTable(TableIdentifier name) {
      call();
      return super.loadTable(name);
    }

    @Override
    public List<TableIdentifier> listTables(Namespace namespace) {
      call();
      return super.listTables(namespace);
    }
  }

  TestFleet(Path directory) {
    down = false;
    catalog = new SqliteCatalog(directory);
    Map<String, String> properties = new HashMap<>(catalog.config().properties());
    properties.put("catalog-impl", Counted.class.getName());
    // Looking for them would pin the connection to this moment: see SqliteJdbcCatalog.
    properties.put("jdbc.init-catalog-tables", "false");
    properties.put("s3.secret-access-key", SECRET);
    seen = new CatalogTables(new CatalogConfig(properties));
  }

  TestTable table(String name, int files, String... options) {
    var builder = TestTable.builder();
    for (int i = 0; i < options.length; i += 2) {
      builder.property("sinter." + options[i], options[i + 1]);
    }
    TestTable table = builder.in(catalog.catalog(), name);
    for (int file = 0; file < files; file++) {
      table.append(table.rows(100 * file, 100 * file + 100, "v"));
    }
    return table;
  }

  ConsoleServer console(int port, String token, LiveJob job) {
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    return ConsoleServer.start(
        new Access(new InetSocketAddress("127.0.0.1", port), List.of("sinter.example"), token),
        new CommandContext(
            seen,
            JobSettings.NONE,
            List.of(),
            1,
            Map.of(),
            new CommandOutput(nowhere, nowhere, false)),
        List.of(),
        job);
  }

  /** On a socket, since HTTP clients do not let one choose the host. */
  static String ask(URI console, String request, String... headers) throws IOException {
    try (Socket socket = new Socket(console.getHost(), console.getPort())) {
      socket
          .getOutputStream()
          .write(
              (request
                      + " HTTP/1.1\r\n"
                      + String.join("\r\n", headers)
                      + "\r\nConnection: close\r\n\r\n")
                  .getBytes(StandardCharsets.UTF_8));
      return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  static String get(URI console, String path) throws IOException {
    return ask(console, "GET " + path, "Host: localhost");
  }

  static JsonNode tables(URI console) throws IOException {
    return new ObjectMapper()
        .readTree(StringUtils.substringAfter(get(console, "/api/tables"), "\r\n\r\n"));
  }

  @Override
  public void close() {
    seen.close();
    catalog.close();
  }
}
