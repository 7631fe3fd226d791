package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Writes a checkpoint of the kind that the table's protocol asks for. Kernel's own writes only the
 * classic kind, and deletes old commits as it does.
 */
@Internal
public final class CheckpointWriter {
  private CheckpointWriter() {}

  /** Refuses a table that wants what this does not write. */
  public static void checkSupported(LogDirectory log, TableDefinition table) {
    if (table.isOn("delta.checkpoint.writeStatsAsStruct")
        || table.property("delta.checkpoint.writeStatsAsJson").equalsIgnoreCase("false")) {
      throw new SinterException(
          Code.UNSUPPORTED_TABLE,
          "Cannot write a checkpoint of "
              + log.table()
              + ": Sinter stores statistics only as JSON, against its delta.checkpoint.writeStatsAsStruct or writeStatsAsJson");
    }
  }

  /** Tombstones from before the cutoff are left out. */
  public static void write(LogDirectory log, LogState state, Instant tombstoneCutoff) {
    List<Supplier<JsonNode>> files = new ArrayList<>();
    state
        .adds()
        .forEach(
            add -> files.add(() -> LogJson.action("add", add.fields().put("dataChange", false))));
    state.removes().stream()
        .filter(
            remove ->
                remove.fields().path("deletionTimestamp").asLong()
                    >= tombstoneCutoff.toEpochMilli())
        .forEach(
            remove ->
                files.add(
                    () -> LogJson.action("remove", remove.fields().put("dataChange", false))));
    List<JsonNode> others = new ArrayList<>();
    others.add(LogJson.action("protocol", state.definition().protocol()));
    others.add(LogJson.action("metaData", state.definition().metadata()));
    state.transactions().values().forEach(txn -> others.add(LogJson.action("txn", txn)));
    state
        .domains()
        .values()
        .forEach(domain -> others.add(LogJson.action("domainMetadata", domain)));

    String name = LogDirectory.number(state.version()) + ".checkpoint.";
    ObjectNode hint =
        LogJson.object().put("version", state.version()).put("numOfAddFiles", state.adds().size());
    if (state.definition().supports("v2Checkpoint")) {
      String sidecar = name + UUID.randomUUID() + ".parquet";
      ObjectNode stored =
          put(log, "_sidecars/" + sidecar, new KernelLog(log).toParquet(files, true));
      others.add(LogJson.action("sidecar", stored.put("path", sidecar)));
      others.add(
          0,
          LogJson.action("checkpointMetadata", LogJson.object().put("version", state.version())));
      hint.put("size", files.size() + others.size());
      hint.set("v2Checkpoint", put(log, name + UUID.randomUUID() + ".json", LogJson.lines(others)));
    } else {
      others.forEach(action -> files.add(() -> action));
      put(log, name + "parquet", new KernelLog(log).toParquet(files, false));
      hint.put("size", files.size());
    }
    log.store().overwrite(log.file(LogDirectory.LAST_CHECKPOINT), LogJson.lines(List.of(hint)));
  }

  /** If another writer has taken the name meanwhile, its file says the same. */
  private static ObjectNode put(LogDirectory log, String name, byte[] bytes) {
    log.store().putIfAbsent(log.file(name), bytes);
    return LogJson.object()
        .put("path", name)
        .put("sizeInBytes", bytes.length)
        .put("modificationTime", Instant.now().toEpochMilli());
  }
}
