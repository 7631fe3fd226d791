package io.sinter.delta.replay;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.delta.log.FileAction;
import io.sinter.delta.log.KernelLog;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogEntry;
import io.sinter.delta.log.LogState;
import io.sinter.delta.log.TableDefinition;
import io.sinter.delta.schema.DeltaColumns;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one table's log. Delta Kernel reads the state of some hundred versions ago, and each
 * commit since is applied to that. It is only a cache: it starts again if the log is not the one
 * that it followed. Not thread-safe.
 */
final class LogReplay {
  /** How far back it starts, for the receipts and for plans that other processes have made. */
  private static final int FIRST_HISTORY = 500;

  /** Beyond that, versions are kept for as long as a rewrite may take, up to a limit. */
  private static final Duration KEPT_FOR = Duration.ofHours(2);

  private static final int MAX_HISTORY = 10_000;
  private static final int COMMITS_AT_ONCE = 32;

  private final ChunkedFiles files = new ChunkedFiles();
  private final Deque<PastVersion> history = new ArrayDeque<>();
  private final Map<String, String> domains = new HashMap<>();
  private TableDefinition definition;
  private JobNotes notes;
  private String tag;
  private @Nullable DeltaColumns columns;

  private LogReplay(LogDirectory log, LogState base) {
    LogEntry commit = read(log, base.version());
    definition = base.definition();
    notes = JobNotes.of(base, log);
    tag = commit.tag();
    base.domains().values().forEach(this::apply);
    files.apply(0, base.adds(), Set.of());
    history.add(PastVersion.of(commit, files));
  }

  static LogReplay start(LogDirectory log) {
    LogDirectory.Listing listing = log.listEnd(2L * FIRST_HISTORY);
    if (listing.commits().isEmpty()) {
      throw new SinterException(
          Code.TABLE_NOT_FOUND,
          "Cannot find table " + log.table() + ": its Delta log has no commit");
    }
    long head = listing.commits().lastKey();
    LogReplay replay = new LogReplay(log, base(log, listing, head));
    for (long from = replay.version() + 1; from <= head; from += COMMITS_AT_ONCE) {
      IoParallelism.DEFAULT
          .all(
              LongStream.rangeClosed(from, Math.min(head, from + COMMITS_AT_ONCE - 1))
                  .<Supplier<LogEntry>>mapToObj(version -> () -> read(log, version))
                  .toList())
          .forEach(replay::apply);
    }
    return replay;
  }

  /** Where old commits were cleaned away, the oldest version to be had is that of a checkpoint. */
  private static LogState base(LogDirectory log, LogDirectory.Listing listing, long head) {
    long oldest = head;
    while (oldest > head - FIRST_HISTORY && listing.commits().containsKey(oldest - 1)) {
      oldest--;
    }
    NavigableSet<Long> versions = new TreeSet<>(List.of(oldest));
    listing.checkpoints().subSet(oldest, false, head, true).stream()
        .limit(2)
        .forEach(versions::add);
    KernelLog kernel = new KernelLog(log);
    for (long version : versions.headSet(head, false)) {
      try {
        return kernel.stateAt(version);
      } catch (SinterException tryALaterOne) {
        // The head's own failure is the one to report.
      }
    }
    return kernel.stateAt(head);
  }

  private static LogEntry read(LogDirectory log, long version) {
    return log.read(version)
        .orElseThrow(
            () ->
                new SinterException(
                    Code.UNREADABLE_FILE, "Cannot find " + log.commitFile(version)));
  }

  private long version() {
    return history.getLast().version();
  }

  /** Whether its last commit is still there, and so the table neither gone nor made anew. */
  boolean follows(LogDirectory log) {
    return log.store().tag(log.commitFile(version())).filter(tag::equals).isPresent();
  }

  void catchUp(LogDirectory log) {
    for (Optional<LogEntry> next = log.read(version() + 1);
        next.isPresent();
        next = log.read(version() + 1)) {
      apply(next.get());
    }
  }

  private void apply(LogEntry commit) {
    Map<FileAction.Key, FileAction> adds = new LinkedHashMap<>();
    Set<FileAction.Key> removes = new HashSet<>();
    for (JsonNode action : commit.actions()) {
      if (action.hasNonNull("add")) {
        FileAction add = FileAction.of(action.get("add"));
        adds.put(add.key(), add);
      } else if (action.hasNonNull("remove")) {
        FileAction.Key key = FileAction.Key.of(action.get("remove"));
        removes.add(key);
        adds.remove(key);
      }
    }
    TableDefinition before = definition;
    commit
        .all("protocol")
        .forEach(protocol -> definition = new TableDefinition(protocol, definition.metadata()));
    commit
        .all("metaData")
        .forEach(metadata -> definition = new TableDefinition(definition.protocol(), metadata));
    columns = definition.equals(before) ? columns : null;
    commit.all("domainMetadata").forEach(this::apply);
    notes = notes.after(commit, before, definition);
    files.apply(commit.version(), List.copyOf(adds.values()), removes);
    tag = commit.tag();
    history.add(PastVersion.of(commit, files));
    while (history.size() > MAX_HISTORY
        || (history.size() > FIRST_HISTORY
            && history.getFirst().millis() < commit.millis() - KEPT_FOR.toMillis())) {
      history.removeFirst();
    }
  }

  private void apply(JsonNode domain) {
    if (domain.path("removed").asBoolean()) {
      domains.remove(domain.path("domain").asText());
    } else {
      domains.put(domain.path("domain").asText(), domain.path("configuration").asText());
    }
  }

  DeltaVersion head(LogDirectory log) {
    definition.checkSupported(log.table());
    columns = columns == null ? new DeltaColumns(log.table(), definition) : columns;
    return new DeltaVersion(
        log, tag, definition, columns, Map.copyOf(domains), notes, List.copyOf(history));
  }
}
