package io.sinter.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The catalog's database. */
final class Postgres {
  private Postgres() {}

  /** Returns its JDBC URI, once it answers. */
  static String start(Processes processes, Path directory) throws Exception {
    Files.createDirectories(directory);
    List<Object> asOwner = asOwnerOf(directory);
    processes
        .start(
            "initdb",
            Map.of(),
            command(asOwner, "initdb", "-D", directory, "-U", "lake", "-A", "trust", "--no-sync"))
        .expect(0);
    int port = Loopback.freePort();
    processes.start(
        "postgres",
        Map.of(),
        command(
            asOwner, "postgres", "-D", directory, "-h", Loopback.HOST, "-p", port, "-k", "", "-F"));
    String uri = "jdbc:postgresql://%s:%d/postgres?user=lake".formatted(Loopback.HOST, port);
    Waiting.until(
        "PostgreSQL answers",
        () -> {
          try (Connection connection = DriverManager.getConnection(uri)) {
            return connection.isValid(5);
          }
        });
    return uri;
  }

  /** PostgreSQL refuses to run as root, so root hands the directory to Debian's user for it. */
  private static List<Object> asOwnerOf(Path directory) throws IOException {
    if (!System.getProperty("user.name").equals("root")) {
      return List.of();
    }
    var users = directory.getFileSystem().getUserPrincipalLookupService();
    Files.setOwner(directory, users.lookupPrincipalByName("postgres"));
    return List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups");
  }

  private static List<Object> command(List<Object> prefix, String program, Object... args) {
    List<Object> command = new ArrayList<>(prefix);
    command.add(Places.POSTGRES.resolve(program));
    command.addAll(List.of(args));
    return command;
  }
}
