package io.sinter.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.delta.log.FileAction;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.TableDefinition;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.delta.replay.JobNotes;
import io.sinter.delta.schema.FileStatistics;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The actions of one commit on one version. It adds what the table's features ask of every commit:
 * row ids, and a timestamp that rises.
 */
@Internal
public final class LogCommit {
  private static final String ROW_TRACKING = "delta.rowTracking";
  private static final String HIGH_WATER_MARK = "rowIdHighWaterMark";
  private static final List<String> KEPT_IN_REMOVE =
      List.of(
          "path",
          "partitionValues",
          "size",
          "tags",
          "deletionVector",
          "baseRowId",
          "defaultRowCommitVersion");

  private final DeltaVersion base;
  private final boolean dataChange;
  private final boolean assignsRowIds;
  private final ObjectNode info = LogJson.object();
  private final List<JsonNode> actions = new ArrayList<>();
  private final long now = Instant.now().toEpochMilli();
  private final long firstRowId;
  private long nextRowId;

  /** The operation is named as Delta's own history names it. */
  public LogCommit(
      DeltaVersion base, String operation, Map<String, String> parameters, boolean dataChange) {
    this.base = base;
    this.dataChange = dataChange;
    this.assignsRowIds = base.definition().assignsRowIds();
    this.firstRowId =
        LogJson.parse(base.domains().getOrDefault(ROW_TRACKING, "{}"))
                .path(HIGH_WATER_MARK)
                .asLong(-1)
            + 1;
    this.nextRowId = firstRowId;
    if (base.definition().isOn("delta.enableInCommitTimestamps")) {
      info.put("inCommitTimestamp", Math.max(now, base.head().millis() + 1));
    }
    info.put("timestamp", now)
        .put("operation", operation)
        .set("operationParameters", LogJson.object(parameters));
    info.put("readVersion", base.version())
        .put("isolationLevel", dataChange ? "Serializable" : "SnapshotIsolation")
        .put("isBlindAppend", false)
        .put("engineInfo", "Sinter");
    if (base.definition().preservesRowIds()) {
      info.putObject("tags").put(ROW_TRACKING + ".preserved", "true");
    }
  }

  public long version() {
    return base.version() + 1;
  }

  public void remove(FileAction add) {
    if (dataChange) {
      base.definition().checkRowsMayGo(base.log().table()); // guard: append-only
    }
    ObjectNode remove =
        add.fields()
            .retain(KEPT_IN_REMOVE)
            .put("deletionTimestamp", now)
            .put("dataChange", dataChange)
            .put("extendedFileMetadata", true);
    // delta-rs 1.5 would put a null value into its next checkpoint so that Spark cannot read that.
    boolean valuesAreRead =
        (dataChange && base.definition().hasChangeFeed())
            || base.definition().icebergCompatVersion() > 0;
    if (!valuesAreRead && remove.path("partitionValues").valueStream().anyMatch(JsonNode::isNull)) {
      remove.put("extendedFileMetadata", false).remove("partitionValues");
    }
    actions.add(LogJson.action("remove", remove));
  }

  /** A file that has row ids keeps them. */
  public void add(ObjectNode add) {
    boolean needsIds = assignsRowIds && !add.hasNonNull("baseRowId");
    JsonNode rows = FileStatistics.of(add).path("numRecords");
    if ((needsIds || add.hasNonNull("deletionVector")) && !rows.isIntegralNumber()) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot add " + add.path("path").asText() + " again: the log does not count its rows");
    } else if (needsIds) {
      add.put("baseRowId", nextRowId).put("defaultRowCommitVersion", version());
      nextRowId += rows.asLong();
    }
    actions.add(LogJson.action("add", add.put("dataChange", dataChange)));
  }

  void addChangeFile(ObjectNode file) {
    actions.add(LogJson.action("cdc", file.put("dataChange", false)));
  }

  /** Any change fails the other writers' transactions that are under way. */
  public void define(TableDefinition table) {
    if (!table.protocol().equals(base.definition().protocol())) {
      actions.add(LogJson.action("protocol", table.protocol()));
    }
    if (!table.metadata().equals(base.definition().metadata())) {
      redefine(table);
    }
  }

  void redefine(TableDefinition table) {
    actions.add(LogJson.action("metaData", table.metadata()));
  }

  void mark(String application) {
    actions.add(
        LogJson.action(
            "txn", LogJson.object().put("appId", application).put("version", version())));
  }

  void note(Map<String, String> notes) {
    info.set(JobNotes.FIELD, LogJson.object(notes));
    mark(JobNotes.TRANSACTION);
  }

  public boolean isEmpty() {
    return actions.isEmpty();
  }

  byte[] toBytes(String txnId) {
    ObjectNode metrics = info.putObject("operationMetrics");
    metrics.put("numAddedFiles", count("add")).put("numRemovedFiles", count("remove"));
    List<JsonNode> lines =
        new ArrayList<>(List.of(LogJson.action("commitInfo", info.put("txnId", txnId))));
    if (nextRowId > firstRowId) {
      String configuration = LogJson.text(LogJson.object().put(HIGH_WATER_MARK, nextRowId - 1));
      lines.add(
          LogJson.action(
              "domainMetadata",
              LogJson.object()
                  .put("domain", ROW_TRACKING)
                  .put("configuration", configuration)
                  .put("removed", false)));
    }
    lines.addAll(actions);
    return LogJson.lines(lines);
  }

  private String count(String kind) {
    return String.valueOf(actions.stream().filter(action -> action.has(kind)).count());
  }
}
