package io.sinter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.catalog.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/**
 * A Delta table of an id, a region and a value, and a writer of its log that shares no code with
 * Sinter. It is partitioned by region, and maps its columns by name, if its properties say so.
 */
public final class DeltaTestTable {
  public static final String VECTORS = "delta.enableDeletionVectors=true";
  public static final String ROW_TRACKING = "delta.enableRowTracking=true";
  public static final String CHANGE_FEED = "delta.enableChangeDataFeed=true";
  public static final String COMMIT_TIMESTAMPS = "delta.enableInCommitTimestamps=true";
  public static final String V2_CHECKPOINTS = "delta.checkpointPolicy=v2";
  public static final String BY_NAME = "delta.columnMapping.mode=name";
  public static final String BY_ID = "delta.columnMapping.mode=id";
  public static final String PARTITIONED = "partitioned=true";

  static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> COLUMNS = List.of("id", "region", "value");
  private static final Map<String, String> READER_FEATURES =
      Map.of(
          VECTORS,
          "deletionVectors",
          V2_CHECKPOINTS,
          "v2Checkpoint",
          BY_NAME,
          "columnMapping",
          BY_ID,
          "columnMapping");
  private static final Map<String, String> WRITER_FEATURES =
      Map.of(
          ROW_TRACKING,
          "rowTracking",
          CHANGE_FEED,
          "changeDataFeed",
          COMMIT_TIMESTAMPS,
          "inCommitTimestamp");

  /** A row, as it was written. */
  public record Row(long id, String region, String value) {}

  /** A live row where it is now, with the lineage that row tracking gives it. */
  public record Placed(Row row, String path, long position, Long rowId, Long commitVersion) {}

  /** The outcome of the commits up to one. */
  public record State(
      ObjectNode protocol,
      ObjectNode metadata,
      Map<String, ObjectNode> adds,
      Map<String, String> domains,
      long timestamp) {}

  private final Path root;
  private final List<String> features;
  private final List<State> states = new ArrayList<>();
  private final DeltaTestFiles files;

  /** Each feature is a property, as {@code key=value}. */
  public DeltaTestTable(Path root, String... features) {
    this.root = root;
    this.features = List.of(features);
    this.files = new DeltaTestFiles(root);
    ObjectNode protocol =
        JSON.createObjectNode().put("minReaderVersion", 3).put("minWriterVersion", 7);
    ArrayNode readers = protocol.putArray("readerFeatures");
    ArrayNode writers = protocol.putArray("writerFeatures").add("appendOnly").add("domainMetadata");
    ObjectNode metadata =
        JSON.createObjectNode()
            .put("id", UUID.randomUUID().toString())
            .put("schemaString", schema());
    metadata.putObject("format").put("provider", "parquet").putObject("options");
    metadata.set(
        "partitionColumns", JSON.valueToTree(has(PARTITIONED) ? List.of("region") : List.of()));
    ObjectNode configuration = metadata.putObject("configuration");
    for (String feature : features) {
      configuration.put(feature.split("=", 2)[0], feature.split("=", 2)[1]);
      Optional.ofNullable(READER_FEATURES.get(feature)).ifPresent(readers::add);
      Optional.ofNullable(WRITER_FEATURES.getOrDefault(feature, READER_FEATURES.get(feature)))
          .ifPresent(writers::add);
    }
    if (isMapped()) {
      configuration.put("delta.columnMapping.maxColumnId", "3");
    }
    if (has(ROW_TRACKING)) {
      configuration
          .put("delta.rowTracking.materializedRowIdColumnName", "_row-id")
          .put("delta.rowTracking.materializedRowCommitVersionColumnName", "_row-version");
    }
    commit(action("protocol", protocol), action("metaData", metadata));
  }

  public boolean has(String feature) {
    return features.contains(feature);
  }

  private boolean isMapped() {
    return has(BY_NAME) || has(BY_ID);
  }

  private String stored(String column) {
    return isMapped() ? "col-" + column : column;
  }

  private String schema() {
    ObjectNode schema = JSON.createObjectNode().put("type", "struct");
    for (String column : COLUMNS) {
      ObjectNode metadata =
          schema
              .withArrayProperty("fields")
              .addObject()
              .put("name", column)
              .put("type", column.equals("id") ? "long" : "string")
              .put("nullable", true)
              .putObject("metadata");
      if (isMapped()) {
        metadata
            .put("delta.columnMapping.id", COLUMNS.indexOf(column) + 1)
            .put("delta.columnMapping.physicalName", stored(column));
      }
    }
    return schema.toString();
  }

  public Path root() {
    return root;
  }

  public TableName name() {
    return new TableName(root.toString());
  }

  public DeltaTestFiles files() {
    return files;
  }

  public Path commitFile(long version) {
    return root.resolve("_delta_log/%020d.json".formatted(version));
  }

  public List<JsonNode> actions(long version) {
    return Failable.get(() -> Files.readAllLines(commitFile(version))).stream()
        .map(DeltaTestTable::parse)
        .toList();
  }

  /** The fields of each action of a kind. */
  public List<JsonNode> actions(long version, String kind) {
    return actions(version).stream()
        .filter(action -> action.has(kind))
        .map(action -> action.get(kind))
        .toList();
  }

  public static JsonNode parse(String json) {
    return Failable.get(() -> JSON.readTree(json));
  }

  public static ObjectNode action(String kind, JsonNode fields) {
    return JSON.createObjectNode().set(kind, fields);
  }

  public synchronized long version() {
    while (Files.exists(commitFile(states.size()))) {
      states.add(replay(states.size()));
    }
    return states.size() - 1;
  }

  public synchronized State state() {
    return states.get((int) version());
  }

  /** Fails on what the protocol calls illegal. */
  private State replay(int version) {
    State last =
        version == 0 ? new State(null, null, Map.of(), Map.of(), 0) : states.get(version - 1);
    Map<String, ObjectNode> adds = new LinkedHashMap<>(last.adds());
    for (JsonNode remove : actions(version, "remove")) {
      ObjectNode add = adds.remove(remove.get("path").asText());
      assertThat(add).as("the file that version %d removes", version).isNotNull();
      assertThat(remove.get("deletionVector"))
          .as("the vector that it removes")
          .isEqualTo(add.get("deletionVector"));
    }
    actions(version, "add")
        .forEach(
            add ->
                assertThat(adds.put(add.get("path").asText(), (ObjectNode) add))
                    .as("a file that is live already")
                    .isNull());
    Map<String, String> domains = new HashMap<>(last.domains());
    actions(version, "domainMetadata")
        .forEach(
            domain ->
                domains.put(domain.get("domain").asText(), domain.get("configuration").asText()));
    long timestamp = actions(version).get(0).path("commitInfo").path("inCommitTimestamp").asLong();
    assertThat(!has(COMMIT_TIMESTAMPS) || timestamp > last.timestamp())
        .as("the timestamp rises")
        .isTrue();
    return new State(
        (ObjectNode) actions(version, "protocol").stream().findAny().orElse(last.protocol()),
        (ObjectNode) actions(version, "metaData").stream().findAny().orElse(last.metadata()),
        adds,
        domains,
        timestamp);
  }

  public long commit(JsonNode... actions) {
    return commit(() -> List.of(actions));
  }

  /** Makes its actions anew until it wins a race. */
  private synchronized long commit(Supplier<List<JsonNode>> actions) {
    while (true) {
      long next = version() + 1;
      ObjectNode info =
          JSON.createObjectNode()
              .put("operation", "WRITE")
              .put("timestamp", System.currentTimeMillis());
      if (has(COMMIT_TIMESTAMPS)) {
        info.put(
            "inCommitTimestamp",
            Math.max(System.currentTimeMillis(), next == 0 ? 0 : state().timestamp() + 1));
      }
      List<String> lines =
          Stream.concat(Stream.of(action("commitInfo", info)), actions.get().stream())
              .map(JsonNode::toString)
              .toList();
      try {
        Path draft =
            Files.write(
                Files.createDirectories(root.resolve("_delta_log")).resolve(".draft"), lines);
        try {
          Files.createLink(commitFile(next), draft);
          return next;
        } catch (FileAlreadyExistsException lost) {
          // Again, on the winner's version.
        } finally {
          Files.delete(draft);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** One file for each region, if it is partitioned. */
  public long append(List<Row> rows) {
    List<ObjectNode> adds = new ArrayList<>();
    rows.stream()
        .collect(
            Collectors.groupingBy(
                row -> Optional.ofNullable(has(PARTITIONED) ? row.region() : null),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(some -> adds.add(write(some)));
    return commit(() -> adding(adds));
  }

  /** Rows with these ids, in one region. */
  public long append(String region, long from, long to) {
    return append(
        LongStream.range(from, to).mapToObj(id -> new Row(id, region, "v" + id)).toList());
  }

  /** The {@code add} of a new file. Unless the table maps by id, its ids would mislead a reader. */
  public ObjectNode write(List<Row> rows) {
    String schema =
        "message m { optional int64 %s = %d; %s optional binary %s (STRING) = %d; }"
            .formatted(
                stored("id"),
                has(BY_ID) ? 1 : 3,
                has(PARTITIONED) ? "" : "optional binary " + stored("region") + " (STRING) = 2;",
                stored("value"),
                has(BY_ID) ? 3 : 1);
    ObjectNode add = files.write(schema, Map.of(), rows.stream().map(this::values).toList());
    if (has(PARTITIONED)) {
      add.putObject("partitionValues").put(stored("region"), rows.get(0).region());
    }
    return add;
  }

  private Map<String, Object> values(Row row) {
    Map<String, Object> values = new HashMap<>();
    values.put(stored("id"), row.id());
    values.put(stored("region"), has(PARTITIONED) ? null : row.region());
    values.put(stored("value"), row.value());
    return values;
  }

  private List<JsonNode> adding(List<ObjectNode> adds) {
    List<JsonNode> actions = new ArrayList<>();
    long next =
        parse(state().domains().getOrDefault("delta.rowTracking", "{}"))
                .path("rowIdHighWaterMark")
                .asLong(-1)
            + 1;
    for (ObjectNode add : adds) {
      if (has(ROW_TRACKING)) {
        add.put("baseRowId", next).put("defaultRowCommitVersion", states.size());
        next += parse(add.get("stats").asText()).get("numRecords").asLong();
      }
      actions.add(action("add", add));
    }
    if (has(ROW_TRACKING)) {
      actions.add(domain("delta.rowTracking", "{\"rowIdHighWaterMark\":" + (next - 1) + "}"));
    }
    return actions;
  }

  public static JsonNode domain(String name, String configuration) {
    return action(
        "domainMetadata",
        JSON.createObjectNode()
            .put("domain", name)
            .put("configuration", configuration)
            .put("removed", false));
  }

  public static JsonNode removal(ObjectNode add, long millis) {
    return action(
        "remove",
        add.deepCopy().put("dataChange", true).put("deletionTimestamp", millis).without("stats"));
  }

  /** By deletion vectors, which are inline, or else all in one file. */
  public long delete(Collection<Long> ids, boolean inline) {
    return commit(
        () -> {
          State now = state();
          Map<String, List<Long>> hits = new LinkedHashMap<>();
          placed(states.size() - 1).stream()
              .filter(each -> ids.contains(each.row().id()))
              .forEach(
                  each ->
                      hits.computeIfAbsent(
                              each.path(),
                              path -> new ArrayList<>(files.deleted(now.adds().get(path))))
                          .add(each.position()));
          Iterator<ObjectNode> vectors =
              files.vectors(List.copyOf(hits.values()), inline).iterator();
          List<JsonNode> actions = new ArrayList<>();
          for (String path : hits.keySet()) {
            actions.add(removal(now.adds().get(path), System.currentTimeMillis()));
            actions.add(
                action(
                    "add",
                    now.adds()
                        .get(path)
                        .deepCopy()
                        .put("dataChange", true)
                        .set("deletionVector", vectors.next())));
          }
          return actions;
        });
  }

  public long setProperty(String key, String value) {
    return commit(
        () -> {
          ObjectNode metadata = state().metadata().deepCopy();
          metadata.withObjectProperty("configuration").put(key, value);
          return List.of(action("metaData", metadata));
        });
  }

  public List<Row> rows() {
    return rows(version());
  }

  /** By id. */
  public List<Row> rows(long version) {
    return placed(version).stream().map(Placed::row).toList();
  }

  public synchronized List<Placed> placed(long version) {
    version();
    List<Placed> rows = new ArrayList<>();
    states
        .get((int) version)
        .adds()
        .forEach(
            (path, add) -> {
              List<Map<String, Object>> stored = files.read(path);
              Set<Long> deleted = files.deleted(add);
              for (int i = 0; i < stored.size(); i++) {
                Map<String, Object> values = stored.get(i);
                String region =
                    has(PARTITIONED)
                        ? add.get("partitionValues").path(stored("region")).textValue()
                        : (String) values.get(stored("region"));
                Row row =
                    new Row(
                        (Long) values.get(stored("id")),
                        region,
                        (String) values.get(stored("value")));
                Long rowId =
                    has(ROW_TRACKING)
                        ? (Long) values.getOrDefault("_row-id", add.get("baseRowId").asLong() + i)
                        : null;
                Long written =
                    has(ROW_TRACKING)
                        ? (Long)
                            values.getOrDefault(
                                "_row-version", add.get("defaultRowCommitVersion").asLong())
                        : null;
                if (!deleted.contains((long) i)) {
                  rows.add(new Placed(row, path, i, rowId, written));
                }
              }
            });
    rows.sort(Comparator.comparingLong(each -> each.row().id()));
    return rows;
  }
}
