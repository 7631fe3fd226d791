package io.sinter.table;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/**
 * Every option. Each is set on the command, as the property {@code sinter.<key>} of a table or a
 * namespace, or in the job's configuration. The first of those that has it counts.
 */
public final class SinterOptions {
  private static final Map<ConfigOption<?>, Class<?>> TYPES = new LinkedHashMap<>();

  public static final ConfigOption<Boolean> ENABLED =
      add(
          Boolean.class,
          key("enabled").booleanType().noDefaultValue(),
          "Whether the continuous job compacts the table. Unset, it compacts those that its"
              + " arguments name or match.");

  public static final ConfigOption<String> STRATEGY =
      add(
          String.class,
          key("strategy").stringType().defaultValue("auto"),
          "`auto` picks the cheaper kind of work for each file. `rewrite-data` never writes"
              + " deletes in place of data; `rewrite-deletes` never touches a data file.");

  public static final ConfigOption<String> BRANCH =
      add(String.class, key("branch").stringType().defaultValue("main"), "The branch to compact.");

  public static final ConfigOption<String> PUBLISH_TO =
      add(
          String.class,
          key("publish-to").stringType().noDefaultValue(),
          "A branch that follows `branch`, with the same rows and never an equality delete.");

  public static final ConfigOption<Duration> PUBLISH_INTERVAL =
      add(
          Duration.class,
          key("publish-interval").durationType().defaultValue(Duration.ofMinutes(1)),
          "The least time between two publications of the continuous job.");

  public static final ConfigOption<String> PUBLISH_DELETES =
      add(
          String.class,
          key("publish-deletes").stringType().defaultValue("positions"),
          "`positions` publishes position delete files on format version 2, and deletion vectors"
              + " on 3. `none` rewrites each file with a dead row, and publishes no delete file.");

  public static final ConfigOption<MemorySize> TARGET_FILE_SIZE_BYTES =
      add(
          MemorySize.class,
          key("target-file-size-bytes").memoryType().noDefaultValue(),
          "The size of new data files. Files under 75% of it are small; those over 180% are split."
              + " Unset, the table's `write.target-file-size-bytes`.");

  public static final ConfigOption<String> CLUSTER_BY =
      add(
          String.class,
          key("cluster-by").stringType().noDefaultValue(),
          "The order in which compaction keeps each partition's rows: `zorder(a, b)`, or `none`."
              + " Unset, the table's sort order, if it has one.");

  public static final ConfigOption<Duration> CLUSTER_AFTER =
      add(
          Duration.class,
          key("cluster-after").durationType().defaultValue(Duration.ofHours(1)),
          "Once a clustered partition has been quiet for this long, the continuous job merges its"
              + " sorted runs into one.");

  public static final ConfigOption<Boolean> MIGRATE_SPEC =
      add(
          Boolean.class,
          key("migrate-spec").booleanType().defaultValue(false),
          "Move the files of old partition specs into the current one.");

  public static final ConfigOption<Duration> OLD_SPEC_WAIT =
      add(
          Duration.class,
          key("old-spec-wait").durationType().defaultValue(Duration.ofHours(1)),
          "Move no files of a partitioned spec in which a Flink job writes equality deletes, until"
              + " that job has not committed for this long. Use 0 only once it is stopped.");

  public static final ConfigOption<Integer> MIN_INPUT_FILES =
      add(
          Integer.class,
          key("min-input-files").intType().defaultValue(5),
          "A partition is due when it has this many small files of similar size.");

  public static final ConfigOption<Integer> EQUALITY_DELETE_FILE_THRESHOLD =
      add(
          Integer.class,
          key("equality-delete-file-threshold").intType().defaultValue(20),
          "A partition is due when this many equality delete files apply to it.");

  public static final ConfigOption<Duration> EQUALITY_DELETE_MAX_AGE =
      add(
          Duration.class,
          key("equality-delete-max-age").durationType().defaultValue(Duration.ofMinutes(30)),
          "A partition is due when an equality delete has applied to it for this long.");

  public static final ConfigOption<Integer> POSITION_DELETE_FILE_THRESHOLD =
      add(
          Integer.class,
          key("position-delete-file-threshold").intType().defaultValue(10),
          "A partition is due when it has this many position delete files, not counting the first"
              + " that belongs to each data file.");

  public static final ConfigOption<Integer> DELETE_FILE_THRESHOLD =
      add(
          Integer.class,
          key("delete-file-threshold").intType().noDefaultValue(),
          "Rewrite a data file, whatever its size, when this many delete files apply to it.");

  public static final ConfigOption<Double> DELETE_RATIO_THRESHOLD =
      add(
          Double.class,
          key("delete-ratio-threshold").doubleType().defaultValue(0.3),
          "Rewrite a data file, whatever its size, when this share of its rows is deleted.");

  public static final ConfigOption<Boolean> REWRITE_ALL =
      add(
          Boolean.class,
          key("rewrite-all").booleanType().defaultValue(false),
          "Rewrite every data file. For one run only: as a standing policy it is refused.");

  public static final ConfigOption<Boolean> DROP_UNMAPPED_COLUMNS =
      add(
          Boolean.class,
          key("drop-unmapped-columns").booleanType().defaultValue(false),
          "Rewrite a file even if it stores a column that the table never had, which the new file"
              + " then lacks. If false, such a file is set aside.");

  public static final ConfigOption<MemorySize> MAX_FILE_GROUP_SIZE_BYTES =
      add(
          MemorySize.class,
          key("max-file-group-size-bytes").memoryType().defaultValue(MemorySize.ofMebiBytes(1024)),
          "The most data that one task rewrites. Unset, a sort takes up to 16 GB.");

  public static final ConfigOption<Integer> MAX_CONCURRENT_FILE_GROUP_REWRITES =
      add(
          Integer.class,
          key("max-concurrent-file-group-rewrites").intType().defaultValue(5),
          "The most tasks of one table that run at once. Each lane may always run one.");

  public static final ConfigOption<String> REWRITE_JOB_ORDER =
      add(
          String.class,
          key("rewrite-job-order").stringType().defaultValue("none"),
          "The order of a plan's tasks: `bytes-asc`, `bytes-desc`, `files-asc`, `files-desc`, or"
              + " `none` for the highest score first.");

  public static final ConfigOption<Boolean> PARTIAL_PROGRESS_ENABLED =
      add(
          Boolean.class,
          key("partial-progress.enabled").booleanType().defaultValue(true),
          "Commit tasks as they finish. When false, a plan commits whole or not at all.");

  public static final ConfigOption<Integer> PARTIAL_PROGRESS_MAX_COMMITS =
      add(
          Integer.class,
          key("partial-progress.max-commits").intType().defaultValue(10),
          "The most batches in which one plan is committed. A batch with both data and delete tasks"
              + " makes two snapshots.");

  public static final ConfigOption<Duration> POLL_INTERVAL =
      add(
          Duration.class,
          key("poll-interval").durationType().defaultValue(Duration.ofSeconds(10)),
          "How often the continuous job asks the catalog about the table.");

  public static final ConfigOption<Duration> MIN_COMMIT_INTERVAL =
      add(
          Duration.class,
          key("min-commit-interval").durationType().defaultValue(Duration.ofSeconds(30)),
          "The least time from Sinter's last commit to its next plan, and between the partial"
              + " commits of a plan.");

  public static final ConfigOption<Duration> PARTITION_QUIET_TIME =
      add(
          Duration.class,
          key("partition-quiet-time").durationType().defaultValue(Duration.ZERO),
          "Leave a partition alone until nobody else has written to it for this long.");

  public static final ConfigOption<Duration> WAP_MAX_WAIT =
      add(
          Duration.class,
          key("wap-max-wait").durationType().defaultValue(Duration.ofHours(1)),
          "On a table with `write.wap.enabled`, commit nothing while a staged batch is younger than"
              + " this, so that it can still be published. At 0 Sinter never waits.");

  public static final ConfigOption<String> PAUSE_UNTIL =
      add(
          String.class,
          key("pause-until").stringType().noDefaultValue(),
          "The continuous job starts nothing on the table before this time, such as"
              + " `2030-01-31 06:00`. It is in UTC unless it has an offset.");

  public static final ConfigOption<MemorySize> DAILY_BUDGET =
      add(
          MemorySize.class,
          key("daily-budget").memoryType().noDefaultValue(),
          "The most bytes of data and delete files to write to the table in one UTC day.");

  public static final ConfigOption<MemorySize> MAX_BYTES_PER_SECOND =
      add(
          MemorySize.class,
          key("max-bytes-per-second").memoryType().noDefaultValue(),
          "The most that the table's tasks read and write in a second, together. In the continuous"
              + " job, each lane of a table with deletes gets half.");

  public static final ConfigOption<Integer> PRIORITY =
      add(
          Integer.class,
          key("priority").intType().defaultValue(1),
          "The table's share of a busy job: at 3 it gets three times the work of a table at 1.");

  public static final ConfigOption<String> READ_TRAFFIC =
      add(
          String.class,
          key("read-traffic").stringType().noDefaultValue(),
          "A CSV or JSON Lines file of reads (`table`, `where`, `reads`). Partitions that are read"
              + " most go first.");

  public static final ConfigOption<MemorySize> KEY_MEMORY =
      add(
          MemorySize.class,
          key("key-memory").memoryType().noDefaultValue(),
          "The heap that one task may fill with equality keys before it spills them to disk."
              + " It is never more than 40% of the heap divided by the slots, which is the default.");

  public static final ConfigOption<MemorySize> KEY_CACHE_SIZE =
      add(
          MemorySize.class,
          key("key-cache-size").memoryType().defaultValue(MemorySize.ofMebiBytes(4096)),
          "The disk that the continuous job may fill on each TaskManager with the keys of data"
              + " files, so that equality deletes need no scan. It is never more than five times"
              + " the heap, and at 0 there is no cache. A table property cannot set it.");

  public static final ConfigOption<Duration> CHECKPOINT_INTERVAL =
      add(
          Duration.class,
          key("checkpoint-interval").durationType().defaultValue(Duration.ZERO),
          "How often the continuous job rewrites the table's manifests. At 0 it never does.");

  public static final ConfigOption<Duration> TAG_INTERVAL =
      add(
          Duration.class,
          key("tag-interval").durationType().defaultValue(Duration.ZERO),
          "How often the continuous job tags the table's current snapshot as a recovery point. At 0"
              + " it never does.");

  public static final ConfigOption<Duration> TAG_RETENTION =
      add(
          Duration.class,
          key("tag-retention").durationType().defaultValue(Duration.ofDays(7)),
          "How long such a tag lasts.");

  public static final ConfigOption<Duration> ROW_TTL =
      add(
          Duration.class,
          key("row-ttl").durationType().defaultValue(Duration.ZERO),
          "The continuous job deletes the rows whose `row-ttl-column` is older than this. At 0 it"
              + " deletes none. No table or namespace property can set either option.");

  public static final ConfigOption<String> ROW_TTL_COLUMN =
      add(
          String.class,
          key("row-ttl-column").stringType().noDefaultValue(),
          "The timestamp or date by which rows expire. A row in which it is null never does.");

  public static final ConfigOption<Duration> VACUUM_INTERVAL =
      add(
          Duration.class,
          key("vacuum-interval").durationType().defaultValue(Duration.ZERO),
          "How often the continuous job vacuums each table. At 0 it never does. Like every"
              + " `vacuum-` option, it is the job's: a table property cannot set it.");

  public static final ConfigOption<Duration> VACUUM_RETENTION =
      add(
          Duration.class,
          key("vacuum-retention").durationType().defaultValue(Duration.ofDays(7)),
          "The history that a scheduled vacuum keeps, at least a day. A table's longer"
              + " `history.expire.max-snapshot-age-ms` is respected.");

  public static final ConfigOption<Duration> VACUUM_WRITER_RETENTION =
      add(
          Duration.class,
          key("vacuum-writer-retention").durationType().defaultValue(Duration.ofDays(30)),
          "How long a scheduled vacuum keeps what a stopped streaming writer needs to restore,"
              + " at least a day.");

  public static final ConfigOption<Boolean> VACUUM_ORPHANS =
      add(
          Boolean.class,
          key("vacuum-orphans").booleanType().defaultValue(true),
          "Whether a scheduled vacuum also lists the table's directory for orphans.");

  public static final ConfigOption<Integer> VACUUM_MAX_DELETES =
      add(
          Integer.class,
          key("vacuum-max-deletes").intType().defaultValue(100_000),
          "A scheduled vacuum that would delete more files than this is refused.");

  private SinterOptions() {}

  private static ConfigOptions.OptionBuilder key(String key) {
    return ConfigOptions.key(key);
  }

  private static <T> ConfigOption<T> add(
      Class<T> type, ConfigOption<T> option, String description) {
    ConfigOption<T> described = option.withDescription(description);
    TYPES.put(described, type);
    return described;
  }

  static List<ConfigOption<?>> all() {
    return List.copyOf(TYPES.keySet());
  }

  static Class<?> type(ConfigOption<?> option) {
    return TYPES.getOrDefault(option, String.class);
  }
}
