package io.sinter.schedule;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.commit.loop.MetadataCommit;
import io.sinter.error.Cancellation;
import io.sinter.error.Problem;
import io.sinter.options.JobSettings;
import io.sinter.task.Outcome;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The table properties through which users and the job talk: requests, the last request's result,
 * and the last error. The JSON fields are a stored format: add to them, and never change one.
 */
@Internal
public final class ControlProperties {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A {@code sinter.request.<id>} property. */
  public record Request(String key, String text) {
    public String id() {
      return key.substring(JobSettings.REQUEST_PREFIX.length());
    }
  }

  /** What {@code sinter.last-error} says. */
  public record LastError(String code, String message, @Nullable Instant since) {}

  private ControlProperties() {}

  /** In the order in which they run. */
  public static List<Request> requests(Map<String, String> properties) {
    return properties.entrySet().stream()
        .filter(
            each -> each.getKey().toLowerCase(Locale.ROOT).startsWith(JobSettings.REQUEST_PREFIX))
        .sorted(Map.Entry.comparingByKey())
        .map(each -> new Request(each.getKey(), each.getValue()))
        .toList();
  }

  public static Optional<LastError> lastError(Map<String, String> properties) {
    return Optional.ofNullable(properties.get(JobSettings.LAST_ERROR))
        .map(ControlProperties::parseError);
  }

  private static LastError parseError(String text) {
    JsonNode node = parse(text);
    Instant since;
    try {
      since = Instant.parse(node.path("since").asText());
    } catch (DateTimeException missing) {
      since = null;
    }
    return new LastError(
        node.path("code").asText("failed"), node.path("message").asText(text), since);
  }

  /** {@code sinter.last-request} as an object. */
  public static Optional<JsonNode> lastRequest(Map<String, String> properties) {
    return Optional.ofNullable(properties.get(JobSettings.LAST_REQUEST))
        .map(ControlProperties::parse);
  }

  /** Anyone may have edited the property, so what is not JSON stays text. */
  private static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      return JSON.getNodeFactory().textNode(text);
    }
  }

  /**
   * Commits an edit of the notes, and says whether it did: a job being cancelled stores nothing.
   */
  static boolean write(TableHandle table, Backoff backoff, Consumer<Map<String, String>> edit) {
    if (Cancellation.isUnderWay()) {
      return false;
    }
    MetadataCommit.editProperties(table, backoff, edit);
    return true;
  }

  /** Sets or clears the last error. While the code stays the same, so does the time it began. */
  static void setError(Map<String, String> properties, @Nullable Problem problem, Instant now) {
    if (problem == null) {
      properties.remove(JobSettings.LAST_ERROR);
      return;
    }
    Instant since =
        lastError(properties)
            .filter(last -> last.code().equals(problem.code().label()))
            .map(LastError::since)
            .orElse(now.truncatedTo(ChronoUnit.SECONDS));
    ObjectNode node = JSON.createObjectNode();
    node.put("code", problem.code().label())
        .put("message", problem.message())
        .put("since", since.toString());
    properties.put(JobSettings.LAST_ERROR, node.toString());
  }

  /** Swaps a request for its result, unless the user has changed the request since. */
  static void acknowledge(
      Map<String, String> properties,
      Request request,
      Outcome outcome,
      @Nullable Problem problem,
      Instant now) {
    if (!properties.remove(request.key(), request.text())) {
      return;
    }
    ObjectNode node = JSON.createObjectNode();
    node.put("id", StringUtils.abbreviate(request.id(), 200))
        .put("request", StringUtils.abbreviate(request.text(), 1000))
        .put(
            "result", problem != null ? "failed" : outcome.commits() > 0 ? "done" : "nothing-to-do")
        .put("commits", outcome.commits())
        .put("bytes_written", outcome.usage().bytesWritten())
        .put("finished", now.toString());
    if (problem != null) {
      node.put("error", problem.message());
    }
    properties.put(JobSettings.LAST_REQUEST, node.toString());
  }
}
