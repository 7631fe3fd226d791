package io.sinter.upkeep.retention;

import static io.sinter.upkeep.UpkeepFixtures.after;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.SnapshotHolders;
import io.sinter.upkeep.vacuum.Vacuum;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.util.SnapshotUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A history is written as words, oldest first. {@code a7} is Flink job a's checkpoint 7, and {@code
 * a7/x} the same under another operator id. {@code k} and {@code l} are Kafka Connect sinks, {@code
 * s} and {@code t} Spark queries, and {@code -} is anyone else.
 */
@Timeout(60)
class StreamingWritersTest {
  @TempDir Path directory;
  private TestTable table;

  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory);
  }

  private long commit(String branch, String words) {
    for (String word : words.split(" ", -1)) {
      AppendFiles append = table.table().newFastAppend().toBranch(branch).set("word", word);
      summary(word).forEach(append::set);
      append.commit();
    }
    return table.table().snapshot(branch).snapshotId();
  }

  private static Map<String, String> summary(String word) {
    String who = word.substring(0, 1);
    String[] rest = word.substring(1).split("/", -1);
    return switch (who) {
      case "-" -> Map.of();
      case "k", "l" ->
          Map.of(
              "kafka.connect.offsets.control.connect-" + who,
              "{\"0\":" + rest[0] + "}",
              "kafka.connect.commit-id",
              word);
      case "s", "t" ->
          Map.of("spark.sql.streaming.queryId", who, "spark.sql.streaming.epochId", rest[0]);
      default ->
          Map.of(
              "flink.job-id",
              who,
              "flink.operator-id",
              rest.length > 1 ? rest[1] : "sink",
              "flink.max-committed-checkpoint-id",
              rest[0].replace("end", "9223372036854775807"));
    };
  }

  private String history(String branch) {
    List<String> words = new ArrayList<>();
    SnapshotUtil.ancestorsOf(table.table().snapshot(branch).snapshotId(), table.table()::snapshot)
        .forEach(snapshot -> words.add(0, snapshot.summary().get("word")));
    return String.join(" ", words);
  }

  private Vacuum.Result vacuum(int days) {
    return Vacuum.run(
        after(Duration.ofDays(days), table),
        new Vacuum.Options(null, SnapshotExpiry.WRITER_RETENTION, true, 1000, false, false));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "Kafka Connect,                      k1 k2 - -,               k2 - -",
    "two Kafka Connect sinks,            k1 k2 l1 l2 -,           k2 l1 l2 -",
    "Spark,                              s1 s2 - -,               s2 - -",
    "two Spark queries,                  s1 s2 t1 t2 -,           s2 t1 t2 -",
    "all three,                          a1 k1 s1 s2 a2 k2 -,     s2 a2 k2 -",
    "two sinks of one Flink job,         a1 a1/x a2 a3 -,         a1/x a2 a3 -",
    "redeployed twice,                   a1 a2 b3 b4 c90 c91 -,   c91 -",
    "restored after an idle time,        a1 a2 - - b3,            b3",
    "only one sink continued,            a1/x a1 b2 b3,           a1/x a1 b2 b3",
    "another operator,                   a1 a2 b3/x,              a2 b3/x",
    "started afresh and overtook,        a1 a2 b1 b2 b3,          a2 b1 b2 b3",
    "restored from an earlier savepoint, a1 a2 a3 b3 b4,          a3 b3 b4",
    "a bounded job,                      a1 a2 bend,              a2 bend",
    "side by side,                       a1 b50 a2 b51 b52,       b50 a2 b51 b52",
    "side by side and one redeployed,    a50 b1 a51 b2 c52,       b1 a51 b2 c52",
    "either may have been continued,     a50 b1 b2 c51,           a50 b1 b2 c51",
    "the later job was continued,        a50 b1 b2 c3,            a50 b1 b2 c3",
  })
  void keepsTheChainToEachWritersLastCommit(String name, String before, String kept) {
    commit("main", before);

    vacuum(10);

    assertThat(history("main")).isEqualTo(kept);
    // What the first run expired must not change the verdict.
    assertThat(vacuum(11).expiredSnapshots()).isZero();
    vacuum(31);
    assertThat(history("main")).isEqualTo(before.substring(before.lastIndexOf(' ') + 1));
  }

  @ParameterizedTest
  @CsvSource({"b12 b13, b13", "b500 b501, a2 b500 b501"})
  void afterAGapTakesOnlyANearbyCheckpointForAContinuation(String later, String kept) {
    commit("main", "a1 a2");
    vacuum(10);
    commit("main", later);

    vacuum(10);

    assertThat(history("main")).isEqualTo(kept);
  }

  @Test
  void aContinuedJobStillGetsTheNormalRetention() {
    commit("main", "a1 a2 b3 b4");

    assertThat(vacuum(6).warnings()).isEmpty();

    assertThat(history("main")).isEqualTo("a1 a2 b3 b4");
  }

  @Test
  void keepsEachBranchsWritersAndNamesThem() {
    long fork = commit("main", "- -");
    table.table().manageSnapshots().createBranch("side", fork).commit();
    long kafka = commit("side", "k1 k2");
    commit("side", "-");
    long spark = commit("main", "s1 s2");
    long head = commit("main", "-");

    assertThat(vacuum(10).warnings())
        .containsExactly(
            "Kept the history back to snapshot %d, which Spark query s needs to restore"
                .formatted(spark),
            ("Kept the history back to snapshot %d, which Kafka Connect sink control.connect-k"
                    + " needs to restore")
                .formatted(kafka));

    assertThat(history("main")).isEqualTo("s2 -");
    assertThat(history("side")).isEqualTo("k2 -");
    assertThat(SnapshotHolders.of(table.view().metadata(), Instant.now()))
        .containsOnlyKeys("Kafka Connect sink control.connect-k", "Spark query s")
        .containsEntry("Spark query s", Set.of(spark, head));
  }

  @ParameterizedTest
  @CsvSource({"a1, Flink job a", "k1, Kafka Connect sink control.connect-k", "s1, Spark query s"})
  void refusesToBreakAChainAndWarnsOfARestorePastAWriter(String word, String writer) {
    long start = commit("main", "-");
    long middle = commit("main", word + " -");
    commit("main", "-");

    assertThatThrownBy(() -> new SnapshotExpiry(UpkeepFixtures.now(table)).expire(middle).run())
        .hasMessage("Cannot expire snapshot %d: %s needs it to restore", middle, writer);
    assertThat(Restore.run(UpkeepFixtures.now(table), String.valueOf(start), null, true).warnings())
        .singleElement()
        .asString()
        .endsWith("Stop " + writer + ", and rewind its source");
  }
}
