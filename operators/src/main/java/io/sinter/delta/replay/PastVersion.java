package io.sinter.delta.replay;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import io.sinter.delta.log.LogEntry;
import io.sinter.delta.log.LogJson;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.SnapshotSummary;

/**
 * What is kept of each recent version.
 *
 * @param summary as an Iceberg snapshot would have it, with Sinter's receipt if the commit is its
 *     own
 */
@Internal
public record PastVersion(
    long version, long millis, Map<String, String> summary, List<FileChunk> chunks) {
  /** In a summary, the commit's {@code txnId}, by which its writer knows it again. */
  public static final String TXN_ID = "txn-id";

  static PastVersion of(LogEntry commit, ChunkedFiles files) {
    Map<String, String> summary = LogJson.strings(commit.info().path("operationParameters"));
    summary.keySet().removeIf(key -> !key.startsWith("sinter."));
    List<JsonNode> adds = commit.all("add");
    List<JsonNode> removes = commit.all("remove");
    String operation = removes.isEmpty() ? DataOperations.APPEND : DataOperations.OVERWRITE;
    boolean changesRows =
        Stream.concat(adds.stream(), removes.stream())
            .anyMatch(file -> file.path("dataChange").asBoolean(true));
    summary.put("operation", changesRows ? operation : DataOperations.REPLACE);
    summary.put(TXN_ID, commit.info().path("txnId").asText(""));
    summary.put(SnapshotSummary.ADDED_FILES_PROP, String.valueOf(adds.size()));
    summary.put(SnapshotSummary.DELETED_FILES_PROP, String.valueOf(removes.size()));
    summary.put(SnapshotSummary.ADDED_FILE_SIZE_PROP, bytes(adds));
    summary.put(SnapshotSummary.REMOVED_FILE_SIZE_PROP, bytes(removes));
    summary.put(SnapshotSummary.ADDED_DELETE_FILES_PROP, withVectors(adds));
    summary.put(SnapshotSummary.REMOVED_DELETE_FILES_PROP, withVectors(removes));
    summary.put(SnapshotSummary.TOTAL_DATA_FILES_PROP, String.valueOf(files.files()));
    summary.put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, String.valueOf(files.vectors()));
    return new PastVersion(commit.version(), commit.millis(), Map.copyOf(summary), files.chunks());
  }

  private static String bytes(List<JsonNode> files) {
    return String.valueOf(files.stream().mapToLong(file -> file.path("size").asLong()).sum());
  }

  private static String withVectors(List<JsonNode> files) {
    return String.valueOf(files.stream().filter(file -> file.hasNonNull("deletionVector")).count());
  }
}
