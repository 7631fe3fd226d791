package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * One commit.
 *
 * @param millis its in-commit timestamp, or else the time of its file
 * @param tag of its file
 * @param info its {@code commitInfo}, which may hold anything
 */
@Internal
public record LogEntry(
    long version, long millis, String tag, JsonNode info, List<JsonNode> actions) {
  static LogEntry parse(long version, String location, LogStore.Stored file) {
    List<JsonNode> actions;
    try {
      actions =
          new String(file.bytes(), StandardCharsets.UTF_8)
              .lines()
              .filter(line -> !line.isBlank())
              .map(LogJson::parse)
              .toList();
    } catch (UncheckedIOException e) {
      throw new SinterException(
          Code.DAMAGED_TABLE, "Cannot read " + location + ": " + e.getMessage());
    }
    if (actions.isEmpty()) {
      throw new SinterException(Code.DAMAGED_TABLE, "Cannot read " + location + ": it is empty");
    }
    JsonNode info = of(actions, "commitInfo").stream().findFirst().orElseGet(LogJson::object);
    return new LogEntry(
        version, info.path("inCommitTimestamp").asLong(file.millis()), file.tag(), info, actions);
  }

  /** The fields of each action of a kind. */
  public List<JsonNode> all(String kind) {
    return of(actions, kind);
  }

  private static List<JsonNode> of(List<JsonNode> actions, String kind) {
    return actions.stream().map(action -> action.path(kind)).filter(JsonNode::isObject).toList();
  }
}
