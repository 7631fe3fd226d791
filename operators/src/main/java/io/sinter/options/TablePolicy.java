package io.sinter.options;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.table.SinterOptions;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.iceberg.RewriteJobOrder;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;

/** The options in force for one table. {@link SinterOptions} says what each means. Immutable. */
@Internal
public final class TablePolicy implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Which kinds of work are allowed. */
  public enum Strategy {
    AUTO,
    REWRITE_DATA,
    REWRITE_DELETES
  }

  private final Map<String, Object> values;
  private final Set<String> commanded;
  private final List<String> mistakes;
  private final boolean held;

  TablePolicy(
      Map<String, Object> values,
      Set<String> commanded,
      Map<String, String> properties,
      List<String> mistakes,
      boolean held) {
    Map<String, Object> all = new HashMap<>(values);
    all.computeIfAbsent(SinterOptions.TARGET_FILE_SIZE_BYTES.key(), key -> tableTarget(properties));
    this.values = Map.copyOf(all);
    this.commanded = Set.copyOf(commanded);
    this.mistakes = List.copyOf(mistakes);
    this.held = held;
  }

  private static MemorySize tableTarget(Map<String, String> properties) {
    String key = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES;
    try {
      long fallback = TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT;
      return new MemorySize(Math.max(1, PropertyUtil.propertyAsLong(properties, key, fallback)));
    } catch (NumberFormatException e) {
      throw SinterException.badInput(
          "Table property '%s' is '%s', not a number of bytes".formatted(key, properties.get(key)));
    }
  }

  /** This policy without its waiting: thresholds drop to the least, unless the command set them. */
  public TablePolicy eager() {
    Map<String, Object> lowered = new HashMap<>(values);
    Map.<ConfigOption<?>, Object>of(
            SinterOptions.MIN_INPUT_FILES,
            2,
            SinterOptions.EQUALITY_DELETE_FILE_THRESHOLD,
            1,
            SinterOptions.POSITION_DELETE_FILE_THRESHOLD,
            1,
            SinterOptions.PARTITION_QUIET_TIME,
            Duration.ZERO,
            SinterOptions.CLUSTER_AFTER,
            Duration.ZERO)
        .forEach(
            (option, least) -> {
              if (!commanded.contains(option.key())) {
                lowered.put(option.key(), least);
              }
            });
    return new TablePolicy(lowered, commanded, Map.of(), mistakes, held);
  }

  /** What is wrong with the table's {@code sinter.*} properties. */
  public List<String> mistakes() {
    return mistakes;
  }

  /** Whether one of the mistakes is in an option that holds work back, so that none may start. */
  public boolean heldByMistake() {
    return held;
  }

  /** Empty if nobody said. */
  public Optional<Boolean> enabled() {
    return find(SinterOptions.ENABLED);
  }

  public Strategy strategy() {
    return Strategy.valueOf(get(SinterOptions.STRATEGY).toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  public String branch() {
    return get(SinterOptions.BRANCH);
  }

  public Optional<String> publishTo() {
    return find(SinterOptions.PUBLISH_TO);
  }

  public Duration publishInterval() {
    return get(SinterOptions.PUBLISH_INTERVAL);
  }

  /** Whether a publication sheds dead rows by rewriting their files, and has no delete file. */
  public boolean publishesByRewriting() {
    return publishTo().isPresent()
        && (get(SinterOptions.PUBLISH_DELETES).equals("none")
            || strategy() == Strategy.REWRITE_DATA);
  }

  /** The branch that upkeep changes. A commit on a published one would stop its publishing. */
  public String upkeepBranch() {
    return publishTo().isPresent() ? branch() : SnapshotRef.MAIN_BRANCH;
  }

  public long targetFileBytes() {
    return get(SinterOptions.TARGET_FILE_SIZE_BYTES).getBytes();
  }

  /** The columns of a z-order, or none for no clustering. Empty for the table's sort order. */
  public Optional<List<String>> clusterBy() {
    return find(SinterOptions.CLUSTER_BY).map(OptionParser::zOrderColumns);
  }

  public Duration clusterAfter() {
    return get(SinterOptions.CLUSTER_AFTER);
  }

  public boolean migratesSpec() {
    return get(SinterOptions.MIGRATE_SPEC);
  }

  public Duration oldSpecWait() {
    return get(SinterOptions.OLD_SPEC_WAIT);
  }

  /** Zero for never. */
  public Duration tagInterval() {
    return get(SinterOptions.TAG_INTERVAL);
  }

  public Duration tagRetention() {
    return get(SinterOptions.TAG_RETENTION);
  }

  /** Zero if rows never expire. */
  public Duration rowTtl() {
    return get(SinterOptions.ROW_TTL);
  }

  public boolean commandSetsRowTtl() {
    return commanded.contains(SinterOptions.ROW_TTL.key());
  }

  public Optional<String> rowTtlColumn() {
    return find(SinterOptions.ROW_TTL_COLUMN);
  }

  public int minInputFiles() {
    return get(SinterOptions.MIN_INPUT_FILES);
  }

  public int equalityDeleteFileThreshold() {
    return get(SinterOptions.EQUALITY_DELETE_FILE_THRESHOLD);
  }

  public Duration equalityDeleteMaxAge() {
    return get(SinterOptions.EQUALITY_DELETE_MAX_AGE);
  }

  public int positionDeleteFileThreshold() {
    return get(SinterOptions.POSITION_DELETE_FILE_THRESHOLD);
  }

  public int deleteFileThreshold() {
    return find(SinterOptions.DELETE_FILE_THRESHOLD).orElse(Integer.MAX_VALUE);
  }

  public double deleteRatioThreshold() {
    return get(SinterOptions.DELETE_RATIO_THRESHOLD);
  }

  public boolean rewriteAll() {
    return get(SinterOptions.REWRITE_ALL);
  }

  public boolean dropsUnmappedColumns() {
    return get(SinterOptions.DROP_UNMAPPED_COLUMNS);
  }

  public long maxGroupBytes() {
    return get(SinterOptions.MAX_FILE_GROUP_SIZE_BYTES).getBytes();
  }

  /** Rows are in order only within a group, so a sort takes more unless it is told otherwise. */
  public long maxSortBytes() {
    return values.containsKey(SinterOptions.MAX_FILE_GROUP_SIZE_BYTES.key())
        ? maxGroupBytes()
        : 16 * maxGroupBytes();
  }

  public int maxConcurrentTasks() {
    return get(SinterOptions.MAX_CONCURRENT_FILE_GROUP_REWRITES);
  }

  public RewriteJobOrder jobOrder() {
    return RewriteJobOrder.fromName(get(SinterOptions.REWRITE_JOB_ORDER));
  }

  public boolean partialProgress() {
    return get(SinterOptions.PARTIAL_PROGRESS_ENABLED);
  }

  public int maxCommits() {
    return get(SinterOptions.PARTIAL_PROGRESS_MAX_COMMITS);
  }

  public Duration pollInterval() {
    return get(SinterOptions.POLL_INTERVAL);
  }

  public Duration minCommitInterval() {
    return get(SinterOptions.MIN_COMMIT_INTERVAL);
  }

  public Duration partitionQuietTime() {
    return get(SinterOptions.PARTITION_QUIET_TIME);
  }

  /** Zero for no wait. */
  public Duration wapMaxWait() {
    return get(SinterOptions.WAP_MAX_WAIT);
  }

  public Instant pauseUntil() {
    return (Instant) values.getOrDefault(SinterOptions.PAUSE_UNTIL.key(), Instant.EPOCH);
  }

  public OptionalLong dailyBudget() {
    return bytes(SinterOptions.DAILY_BUDGET);
  }

  public OptionalLong maxBytesPerSecond() {
    return bytes(SinterOptions.MAX_BYTES_PER_SECOND);
  }

  public int priority() {
    return get(SinterOptions.PRIORITY);
  }

  public Optional<String> readTraffic() {
    return find(SinterOptions.READ_TRAFFIC);
  }

  /** Zero for never. */
  public Duration checkpointInterval() {
    return get(SinterOptions.CHECKPOINT_INTERVAL);
  }

  /** Zero for never. */
  public Duration vacuumInterval() {
    return get(SinterOptions.VACUUM_INTERVAL);
  }

  public Duration vacuumRetention() {
    return get(SinterOptions.VACUUM_RETENTION);
  }

  public Duration vacuumWriterRetention() {
    return get(SinterOptions.VACUUM_WRITER_RETENTION);
  }

  public boolean vacuumOrphans() {
    return get(SinterOptions.VACUUM_ORPHANS);
  }

  public int vacuumMaxDeletes() {
    return get(SinterOptions.VACUUM_MAX_DELETES);
  }

  /** The key memory of one of {@code slots} tasks that share this process's heap. */
  public long keyMemoryBytes(int slots) {
    long share = Runtime.getRuntime().maxMemory() * 2 / 5 / slots;
    return Math.min(share, bytes(SinterOptions.KEY_MEMORY).orElse(share));
  }

  long keyCacheBytes() {
    return get(SinterOptions.KEY_CACHE_SIZE).getBytes();
  }

  private OptionalLong bytes(ConfigOption<MemorySize> option) {
    return find(option).stream().mapToLong(MemorySize::getBytes).findAny();
  }

  private <T> T get(ConfigOption<T> option) {
    return find(option).orElseThrow();
  }

  @SuppressWarnings("unchecked") // OptionValues gave each value its option's type.
  private <T> Optional<T> find(ConfigOption<T> option) {
    return Optional.ofNullable((T) values.getOrDefault(option.key(), option.defaultValue()));
  }
}
