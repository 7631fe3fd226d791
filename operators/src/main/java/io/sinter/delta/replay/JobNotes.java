package io.sinter.delta.replay;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.Internal;
import io.sinter.delta.log.LogDirectory;
import io.sinter.delta.log.LogEntry;
import io.sinter.delta.log.LogJson;
import io.sinter.delta.log.LogState;
import io.sinter.delta.log.TableDefinition;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.CRC32;

/**
 * What the job has to say to a table's owner. On Iceberg it sets and removes properties for that,
 * but any change of a Delta table's properties fails the appends that are under way. So the notes
 * go into a commit's information, and {@code txn} actions, which checkpoints keep, point to the
 * newest notes and mark each request that is done. All of this is a stored format.
 *
 * @param notes by the name that the property would have
 * @param done the versions of Sinter's {@code txn} actions
 * @param askedAt when each request was last set, as far as that was replayed
 */
@Internal
public record JobNotes(
    Map<String, String> notes, Map<String, Long> done, Map<String, Long> askedAt) {
  public static final String FIELD = "sinterNotes";
  public static final String TRANSACTION = "sinter.notes";
  public static final Set<String> KEYS = Set.of("sinter.last-error", "sinter.last-request");

  private static final String REQUEST = "sinter.request.";

  static JobNotes of(LogState state, LogDirectory log) {
    Map<String, Long> done = withOwn(Map.of(), state.transactions().values());
    Map<String, String> notes =
        Optional.ofNullable(done.get(TRANSACTION))
            .flatMap(log::read)
            .map(commit -> LogJson.strings(commit.info().path(FIELD)))
            .orElse(Map.of());
    return new JobNotes(notes, done, Map.of());
  }

  private static Map<String, Long> withOwn(
      Map<String, Long> known, Collection<JsonNode> transactions) {
    Map<String, Long> all = new HashMap<>(known);
    for (JsonNode txn : transactions) {
      String application = txn.path("appId").asText();
      if (application.equals(TRANSACTION) || isRequest(application)) {
        all.put(application, txn.path("version").asLong());
      }
    }
    return all;
  }

  JobNotes after(LogEntry commit, TableDefinition before, TableDefinition now) {
    Map<String, Long> asked = new HashMap<>(askedAt);
    if (!commit.all("metaData").isEmpty()) {
      // Setting a property to the value that it has changes nothing, but the commit names it.
      String named = commit.info().path("operationParameters").path("properties").asText("");
      now.configuration()
          .forEach(
              (key, text) -> {
                if (isRequest(key)
                    && (!text.equals(before.property(key)) || named.contains('"' + key + '"'))) {
                  asked.put(key, commit.version());
                }
              });
    }
    return new JobNotes(
        commit.info().has(FIELD) ? LogJson.strings(commit.info().path(FIELD)) : notes,
        commit.all("txn").isEmpty() ? done : withOwn(done, commit.all("txn")),
        asked);
  }

  public static boolean isRequest(String key) {
    return key.toLowerCase(Locale.ROOT).startsWith(REQUEST);
  }

  /** The application of the {@code txn} action that marks a request as done. */
  public static String transactionOf(String key, String text) {
    CRC32 checksum = new CRC32();
    checksum.update(text.getBytes(StandardCharsets.UTF_8));
    return "%s@%08x".formatted(key, checksum.getValue());
  }

  public boolean isDone(String key, String text) {
    return isRequest(key)
        && done.getOrDefault(transactionOf(key, text), -1L) >= askedAt.getOrDefault(key, 0L);
  }

  /** The table's properties as they would be on Iceberg. */
  public Map<String, String> over(TableDefinition table) {
    Map<String, String> properties = table.configuration();
    properties
        .entrySet()
        .removeIf(each -> KEYS.contains(each.getKey()) || isDone(each.getKey(), each.getValue()));
    KEYS.stream().filter(notes::containsKey).forEach(key -> properties.put(key, notes.get(key)));
    return properties;
  }
}
