package io.sinter.delta.replay;

import io.sinter.Internal;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.TableDefinition;
import io.sinter.delta.schema.DeltaColumns;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The head of a Delta table at one moment, with its recent past. Immutable.
 *
 * @param tag of the head's commit file
 * @param domains the configuration of each metadata domain
 * @param history oldest first, up to the head
 */
@Internal
public record DeltaVersion(
    LogDirectory log,
    String tag,
    TableDefinition definition,
    DeltaColumns columns,
    Map<String, String> domains,
    JobNotes notes,
    List<PastVersion> history) {

  public PastVersion head() {
    return history.get(history.size() - 1);
  }

  public long version() {
    return head().version();
  }

  public Stream<LiveFile> files() {
    return head().chunks().stream().flatMap(chunk -> chunk.files().stream());
  }

  /** The physical paths of the columns of liquid clustering. */
  public Set<List<String>> clusteringColumns() {
    return LogJson.parse(domains.getOrDefault("delta.clustering", "{}"))
        .path("clusteringColumns")
        .valueStream()
        .map(column -> column.isArray() ? LogJson.list(column) : List.of(column.asText()))
        .collect(Collectors.toSet());
  }

  /** For writing the change feed's files of deleted rows. */
  public DeltaVersion forDeletedRows() {
    return new DeltaVersion(
        log, tag, definition, columns.forDeletedRows(), domains, notes, history);
  }

  @Override
  public String toString() {
    return log.commitFile(version());
  }
}
