package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.cli.Main;
import io.sinter.testing.SqliteCatalog;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** One run of the command line with {@code --json}: its exit code, and what it printed. */
record CommandResult(int code, JsonNode json, String err) {
  private static final ObjectMapper JSON = new ObjectMapper();

  static CommandResult of(List<String> flags, String... command) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    String[] args =
        Stream.of(List.of(command), flags, List.of("--json"))
            .flatMap(List::stream)
            .toArray(String[]::new);
    int code = Main.run(new PrintWriter(out, true), new PrintWriter(err, true), args);
    return new CommandResult(code, parse(out.toString()), err.toString());
  }

  static List<String> flagsFor(SqliteCatalog catalog) {
    return catalog.config().properties().entrySet().stream()
        .map(property -> "--catalog=" + property)
        .toList();
  }

  static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new AssertionError("Not JSON: " + text, e);
    }
  }

  /** The output of a command that must have succeeded. */
  JsonNode done() {
    assertThat(code).as(err).isZero();
    return json;
  }

  String errorMessage() {
    return json.at("/error/message").asText();
  }
}
