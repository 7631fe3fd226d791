package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * The reconciled actions of one version.
 *
 * @param removes the tombstones that the log still has
 * @param transactions by application
 * @param domains those that are not removed
 */
@Internal
public record LogState(
    long version,
    TableDefinition definition,
    List<FileAction> adds,
    List<FileAction> removes,
    Map<String, JsonNode> transactions,
    Map<String, JsonNode> domains) {

  /** Takes the actions from the newest to the oldest, so that the first word on anything stands. */
  static final class Builder {
    private final Map<String, JsonNode> single = new HashMap<>();
    private final Set<FileAction.Key> seen = new HashSet<>();
    private final List<FileAction> adds = new ArrayList<>();
    private final List<FileAction> removes = new ArrayList<>();
    private final Map<String, JsonNode> transactions = new TreeMap<>();
    private final Map<String, JsonNode> domains = new TreeMap<>();

    void take(String kind, JsonNode fields) {
      switch (kind) {
        case "add", "remove" -> {
          FileAction file = FileAction.of(fields);
          if (seen.add(file.key())) {
            (kind.equals("add") ? adds : removes).add(file);
          }
        }
        case "txn" -> transactions.putIfAbsent(fields.path("appId").asText(), fields);
        case "domainMetadata" -> domains.putIfAbsent(fields.path("domain").asText(), fields);
        default -> single.putIfAbsent(kind, fields);
      }
    }

    LogState build(long version) {
      domains.values().removeIf(domain -> domain.path("removed").asBoolean());
      Collections.reverse(adds);
      TableDefinition definition =
          new TableDefinition(
              Objects.requireNonNull(single.get("protocol")),
              Objects.requireNonNull(single.get("metaData")));
      return new LogState(version, definition, adds, removes, transactions, domains);
    }
  }
}
