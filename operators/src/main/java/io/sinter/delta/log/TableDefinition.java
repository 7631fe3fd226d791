package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** A table's protocol and metadata actions. Nobody may change either tree. */
@Internal
public record TableDefinition(JsonNode protocol, JsonNode metadata) {
  public static final String MAPPING_MODE = "delta.columnMapping.mode";
  public static final String TOMBSTONE_RETENTION = "delta.deletedFileRetentionDuration";
  public static final String MAX_COLUMN_ID = "delta.columnMapping.maxColumnId";

  private static final Pattern INTERVAL_PART =
      Pattern.compile("(\\d{1,9})\\s+(week|day|hour|minute|(?:milli|micro)?second)s?");
  private static final int READER_FEATURES = 3;
  private static final int WRITER_FEATURES = 7;

  /** What each writer version before table features adds to the last. */
  private static final List<List<String>> LEGACY_FEATURES =
      List.of(
          List.of(),
          List.of("appendOnly", "invariants"),
          List.of("checkConstraints"),
          List.of("changeDataFeed", "generatedColumns"),
          List.of("columnMapping"),
          List.of("identityColumns"));

  /** The manual's page on Delta Lake says how each is honoured. */
  public static final Set<String> HONOURED =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "clustering",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "icebergCompatV1",
          "icebergCompatV2",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "materializePartitionColumns",
          "rowTracking",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType");

  /** Refuses, by name, what Sinter would not honour. */
  public void checkSupported(String table) {
    Set<String> unknown = features();
    unknown.removeAll(HONOURED);
    String format = metadata.path("format").path("provider").asText("parquet");
    String why = null;
    if (readerVersion() > READER_FEATURES || writerVersion() > WRITER_FEATURES) {
      why =
          "reader version %d with writer version %d is unknown"
              .formatted(readerVersion(), writerVersion());
    } else if (!unknown.isEmpty()) {
      why =
          "it has the table feature "
              + String.join(" and ", unknown)
              + ", which Sinter does not support";
    } else if (!format.equalsIgnoreCase("parquet")) {
      why = "its files are of the format " + format;
    } else if (!Set.of("none", "name", "id").contains(mappingMode())) {
      why = "column mapping by '" + mappingMode() + "' is unknown";
    }
    if (why != null) {
      throw new SinterException(Code.UNSUPPORTED_TABLE, "Cannot maintain " + table + ": " + why);
    }
  }

  private int readerVersion() {
    return protocol.path("minReaderVersion").asInt();
  }

  private int writerVersion() {
    return protocol.path("minWriterVersion").asInt();
  }

  /** Those that it names, or that its versions imply. The caller may change the set. */
  public Set<String> features() {
    Set<String> features = new TreeSet<>(LogJson.list(protocol.path("writerFeatures")));
    features.addAll(LogJson.list(protocol.path("readerFeatures")));
    if (writerVersion() < WRITER_FEATURES) {
      LEGACY_FEATURES.stream().limit(writerVersion()).forEach(features::addAll);
    }
    if (readerVersion() == 2) {
      features.add("columnMapping");
    }
    return features;
  }

  public boolean supports(String feature) {
    return features().contains(feature);
  }

  /** With column mapping and another feature for writers. */
  public TableDefinition withMappingAnd(String feature) {
    Set<String> features = features();
    features.addAll(List.of("columnMapping", feature));
    ObjectNode next =
        LogJson.object()
            .put("minReaderVersion", Math.max(2, readerVersion()))
            .put("minWriterVersion", WRITER_FEATURES);
    if (readerVersion() == READER_FEATURES) {
      Set<String> forReaders = new TreeSet<>(LogJson.list(protocol.path("readerFeatures")));
      forReaders.add("columnMapping");
      forReaders.forEach(next.putArray("readerFeatures")::add);
    }
    features.forEach(next.putArray("writerFeatures")::add);
    return new TableDefinition(next, metadata);
  }

  public TableDefinition withMetadata(String field, JsonNode value) {
    return new TableDefinition(protocol, metadata.<ObjectNode>deepCopy().set(field, value));
  }

  public TableDefinition withConfiguration(Map<String, String> configuration) {
    return withMetadata("configuration", LogJson.object(configuration));
  }

  public TableDefinition withSchema(JsonNode schema) {
    return withMetadata("schemaString", LogJson.object().textNode(LogJson.text(schema)));
  }

  public String id() {
    return metadata.path("id").asText();
  }

  /** A copy, for the caller to change. */
  public JsonNode schema() {
    return LogJson.parse(metadata.path("schemaString").asText());
  }

  public List<String> partitionColumns() {
    return LogJson.list(metadata.path("partitionColumns"));
  }

  /** A copy, for the caller to change. */
  public Map<String, String> configuration() {
    return LogJson.strings(metadata.path("configuration"));
  }

  /** Empty if it is not set. */
  public String property(String key) {
    return metadata.path("configuration").path(key).asText("");
  }

  public boolean isOn(String key) {
    return Boolean.parseBoolean(property(key));
  }

  public String mappingMode() {
    String mode = property(MAPPING_MODE).toLowerCase(Locale.ROOT);
    return mode.isEmpty() || !supports("columnMapping") ? "none" : mode;
  }

  public boolean takesNewVectors() {
    return supports("deletionVectors") && isOn("delta.enableDeletionVectors");
  }

  public boolean hasChangeFeed() {
    return isOn("delta.enableChangeDataFeed");
  }

  public boolean assignsRowIds() {
    return supports("rowTracking") && !isOn("delta.rowTrackingSuspended");
  }

  public boolean preservesRowIds() {
    return assignsRowIds() && isOn("delta.enableRowTracking");
  }

  /** 0 unless writers must keep its files readable as Iceberg's. */
  public int icebergCompatVersion() {
    return IntStream.of(2, 1)
        .filter(
            version ->
                supports("icebergCompatV" + version)
                    && isOn("delta.enableIcebergCompatV" + version))
        .findFirst()
        .orElse(0);
  }

  /** How long the log remembers a file that was removed. */
  public Duration tombstoneRetention() {
    String key = TOMBSTONE_RETENTION;
    String text =
        StringUtils.removeStart(property(key).strip().toLowerCase(Locale.ROOT), "interval");
    Matcher part = INTERVAL_PART.matcher(text);
    Duration sum = Duration.ZERO;
    while (part.find()) {
      String unit = part.group(2).replace("second", part.group(2).equals("second") ? "second" : "");
      sum =
          sum.plus(
              ChronoUnit.valueOf(unit.toUpperCase(Locale.ROOT) + "S")
                  .getDuration()
                  .multipliedBy(Long.parseLong(part.group(1))));
    }
    if (!part.replaceAll("").isBlank()) {
      throw SinterException.badInput(
          "Cannot read %s = '%s': expected a text such as 'interval 7 days'"
              .formatted(key, StringUtils.abbreviate(property(key), 80)));
    }
    return text.isBlank() ? Duration.ofDays(7) : sum;
  }

  /** Refuses to take rows out of an append-only table. */
  public void checkRowsMayGo(String table) {
    if (isOn("delta.appendOnly")) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot remove rows from " + table + ": it has delta.appendOnly=true");
    }
  }
}
