package io.sinter.differential;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Answers each line of JSON on stdin with one on stdout, so that one JVM serves many cases. */
public final class Driver {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final CatalogTables TABLES = new CatalogTables(new CatalogConfig(Map.of()));

  private Driver() {}

  public static void main(String[] args) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Map<String, Object> reply;
      try {
        reply = Map.of("result", answer(JSON.readTree(line)));
      } catch (IOException | RuntimeException e) {
        reply = Map.of("error", ExceptionUtils.getStackTrace(e));
      }
      replies.write(JSON.writeValueAsBytes(reply));
      replies.println();
      replies.flush();
    }
    System.exit(0);
  }

  private static Object answer(JsonNode request) throws IOException {
    TableName name = new TableName(request.path("table").asText());
    String verb = request.get("verb").asText();
    return switch (verb) {
      case "alter" -> new Neighbour(TABLES.load(name)).alter(request);
      case "add" -> new Neighbour(TABLES.load(name)).add(request.get("files"));
      case "list" -> new Neighbour(TABLES.load(name)).list();
      case "write-avro" -> ParquetJava.writeAvro(request);
      case "copy" -> ParquetJava.copy(request.get("from").asText(), request.get("to").asText());
      case "compact" -> new Product(TABLES, name).compact(request);
      case "delete" -> new Product(TABLES, name).delete(request.get("where").asText());
      case "unsupported" -> new Product(TABLES, name).unsupported(request);
      default -> throw new IllegalArgumentException("Unknown verb " + verb);
    };
  }

  static Map<String, String> strings(JsonNode object) {
    Map<String, String> strings = new HashMap<>();
    object.properties().forEach(entry -> strings.put(entry.getKey(), entry.getValue().asText()));
    return strings;
  }
}
