package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Snapshot;

/** Starts and ends the {@link Ingestion} job, and holds tables against what it wrote. */
final class Writer {
  private final FlinkCluster cluster;
  private final Lake lake;
  private final Path endFile;
  private final long seed = System.currentTimeMillis();

  Writer(Stack stack) throws IOException, InterruptedException {
    cluster = stack.session();
    lake = stack.lake();
    endFile = stack.directory().resolve("end");
    cluster
        .flink(
            "ingestion",
            stack.catalog().environment("writer"),
            "run",
            "-d",
            "-c",
            Ingestion.class.getName(),
            Places.OWN_JAR,
            seed,
            endFile,
            Lake.ORDERS,
            Lake.ACCOUNTS)
        .expect(0);
    Waiting.until("the writer commits", () -> lake.table(Lake.ORDERS).history().size() > 1);
    Waiting.say("Flink's upsert sink is writing, with seed %d", seed);
  }

  /**
   * Waits for a compaction of changes that arrive after now, and checks the rows that it leaves.
   */
  int awaitCompaction(String table) throws IOException {
    long after = lake.table(table).currentSnapshot().sequenceNumber();
    Waiting.until(
        "Sinter commits to " + table,
        () ->
            lake.compactions(table).stream()
                .anyMatch(
                    each ->
                        Long.parseLong(each.summary().get("sinter.source-sequence-number"))
                            > after));
    return checkLastCompaction(table);
  }

  /** Returns the number of rows, which are those of some prefix of the changes. */
  int checkLastCompaction(String table) throws IOException {
    List<Snapshot> compactions = lake.compactions(table);
    assertThat(compactions).as("compactions of %s", table).isNotEmpty();
    List<Change> rows = lake.rows(table, compactions.get(compactions.size() - 1).snapshotId());
    long count = rows.stream().mapToLong(Change::version).max().orElseThrow() + 1;
    Lake.assertSame(rows, Change.model(seed, count));
    return rows.size();
  }

  /** Lets the job end, and returns the rows that it wrote. */
  Map<Long, Change> finish() throws IOException, InterruptedException {
    // Ahead of the clock, so that the source cannot have passed it.
    long count = ChangeSource.arrivedBy(seed, System.currentTimeMillis() + 3000);
    Path draft = Files.writeString(endFile.resolveSibling("end.new"), String.valueOf(count));
    Files.move(draft, endFile, StandardCopyOption.ATOMIC_MOVE);
    cluster.awaitJob(Ingestion.NAME, "FINISHED");
    assertThat(cluster.failures(Ingestion.NAME))
        .as("the writer's failures")
        .noneMatch(trace -> trace.contains("ValidationException"));
    Map<Long, Change> model = Change.model(seed, count);
    for (String table : List.of(Lake.ORDERS, Lake.ACCOUNTS)) {
      Lake.assertSame(lake.rows(table, lake.table(table).currentSnapshot().snapshotId()), model);
    }
    Waiting.say("After %,d changes, both tables have the model's %,d rows", count, model.size());
    return model;
  }
}
