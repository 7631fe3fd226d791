package io.sinter.simulation;

import static io.sinter.testing.DeltaTestTable.BY_ID;
import static io.sinter.testing.DeltaTestTable.BY_NAME;
import static io.sinter.testing.DeltaTestTable.CHANGE_FEED;
import static io.sinter.testing.DeltaTestTable.COMMIT_TIMESTAMPS;
import static io.sinter.testing.DeltaTestTable.PARTITIONED;
import static io.sinter.testing.DeltaTestTable.ROW_TRACKING;
import static io.sinter.testing.DeltaTestTable.V2_CHECKPOINTS;
import static io.sinter.testing.DeltaTestTable.VECTORS;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.Backoff;
import io.sinter.catalog.TableHandle;
import io.sinter.delta.replay.FollowedLog;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.Compactor;
import io.sinter.testing.DeltaTestTable;
import io.sinter.testing.DeltaTestTable.Placed;
import io.sinter.testing.DeltaTestTable.Row;
import io.sinter.testing.HookedLogStore;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * One seed on a Delta table: writers, upkeep and two Sinters take turns, through crashes and
 * commits that get no true answer. Every version must have the model's rows, with their first row
 * ids.
 */
final class DeltaSimulation implements Played {
  private static final List<String> REGIONS = Arrays.asList("eu", "a/b c%", null);

  private final long seed;
  private final Random random;
  private final List<String> log = new ArrayList<>();
  private final Map<String, Long> counts = new TreeMap<>();

  /** The rows of each version so far. */
  private final List<List<Row>> model = new ArrayList<>();

  private final Map<Long, List<Long>> lineage = new HashMap<>();
  private final List<BooleanSupplier> delayed = new ArrayList<>();
  private final DeltaSinter[] sinters = new DeltaSinter[2];
  private DeltaTestTable table;
  private long nextId;

  DeltaSimulation(long seed) {
    this.seed = seed;
    this.random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  @Override
  public List<String> log() {
    return log;
  }

  @Override
  public Map<String, Long> counts() {
    return counts;
  }

  void count(String event, long times) {
    if (times > 0) {
      counts.merge(event, times, Long::sum);
      log.add(event);
    }
  }

  boolean chance(double probability) {
    return random.nextDouble() < probability;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  DeltaTestTable table() {
    return table;
  }

  /** A put that reaches the store some steps after its sender gave up. */
  void delay(BooleanSupplier put) {
    delayed.add(put);
  }

  @Override
  public Played run() {
    Path directory = null;
    try {
      directory = Files.createTempDirectory("sinter-delta");
      play(directory);
      return this;
    } catch (IOException | RuntimeException | AssertionError e) {
      throw new AssertionError(
          "Seed %d fails: %s%n%s".formatted(seed, e.getMessage(), String.join("\n", log)), e);
    } finally {
      FileUtils.deleteQuietly(directory == null ? null : directory.toFile());
    }
  }

  private void play(Path directory) {
    List<String> features = new ArrayList<>(List.of(pick(List.of(BY_NAME, BY_ID, "a=b"))));
    Stream.of(PARTITIONED, ROW_TRACKING, CHANGE_FEED, COMMIT_TIMESTAMPS, V2_CHECKPOINTS)
        .filter(any -> chance(0.5))
        .forEach(features::add);
    if (chance(0.75)) {
      features.add(VECTORS);
    }
    log.add(features.toString());
    table = new DeltaTestTable(directory, features.toArray(String[]::new));
    model.add(List.of());
    IntStream.range(0, 3).forEach(any -> append());
    for (int step = 0; step < 45; step++) {
      int which = chance(0.75) ? 0 : 1;
      if (!delayed.isEmpty() && chance(0.3)) {
        count("commits that landed late", delayed.remove(0).getAsBoolean() ? 1 : 0);
      } else if (chance(0.35)) {
        neighbour();
      } else if (sinters[which] == null || sinters[which].hasEnded()) {
        sinters[which] = new DeltaSinter(this);
      } else {
        sinters[which].step();
      }
      catchUp();
    }
    finish();
  }

  /** Any version that no neighbour has announced is a compaction or a note. */
  private void catchUp() {
    while (model.size() <= table.version()) {
      int version = model.size();
      assertThat(table.actions(version))
          .as("actions of version %d", version)
          .noneMatch(
              action ->
                  action.has("metaData")
                      || action.has("cdc")
                      || action.findPath("dataChange").asBoolean());
      expect(model.get(version - 1));
    }
  }

  private void expect(List<Row> rows) {
    int version = model.size();
    model.add(rows);
    assertThat(table.rows(version)).as("rows of version %d", version).isEqualTo(rows);
    for (Placed row : table.placed(version)) {
      List<Long> now = Arrays.asList(row.rowId(), row.commitVersion());
      assertThat(now)
          .as("lineage of %s", row)
          .isEqualTo(lineage.computeIfAbsent(row.row().id(), first -> now));
    }
  }

  private List<Row> head() {
    return model.get(model.size() - 1);
  }

  private void append() {
    List<Row> rows = new ArrayList<>();
    for (int left = 1 + random.nextInt(8); left > 0; left--) {
      rows.add(new Row(nextId++, pick(REGIONS), chance(0.1) ? null : "v" + random.nextInt(100)));
    }
    table.append(rows);
    count("appends", 1);
    expect(Stream.concat(head().stream(), rows.stream()).toList());
  }

  /** Another writer, or a command of Sinter's. It may come in the middle of a commit. */
  void neighbour() {
    catchUp();
    double choice = random.nextDouble();
    Set<Long> doomed =
        head().stream()
            .map(Row::id)
            .filter(any -> chance(0.15))
            .collect(Collectors.toCollection(TreeSet::new));
    List<Row> left = head().stream().filter(row -> !doomed.contains(row.id())).toList();
    if (choice < 0.35 || doomed.isEmpty()) {
      append();
    } else if (choice < 0.7 && table.has(VECTORS)) {
      table.delete(doomed, chance(0.3));
      count("deletes by vector", 1);
      expect(left);
    } else if (choice < 0.82) {
      DeleteRows.run(
          target(),
          doomed.stream().map(String::valueOf).collect(Collectors.joining(",", "id IN (", ")")),
          false);
      count("delete commands", 1);
      expect(left);
    } else if (choice < 0.9) {
      int version = random.nextInt(model.size());
      Restore.run(target(), String.valueOf(version), null, false);
      count("restores", 1);
      assertThat(table.rows()).isEqualTo(model.get(version));
      if (table.version() == model.size()) {
        expect(model.get(version));
      }
    } else if (choice < 0.95) {
      new ManifestRewrite(target()).run();
      count("checkpoints", 1);
    } else {
      table.setProperty(
          "sinter.request.r" + model.size(), pick(List.of("purge", "optimize", "checkpoint")));
      count("requests", 1);
      expect(head());
    }
  }

  /** Its commits land, though it may be told otherwise. */
  private UpkeepTarget target() {
    HookedLogStore store = new HookedLogStore();
    if (chance(0.3)) {
      store.onNextCommit(put -> !put.getAsBoolean());
    }
    return new UpkeepTarget(
        store.handle(table, FollowedLog.unshared()),
        new ManifestCache(IoParallelism.NONE),
        InstantSource.system(),
        Backoff.NONE);
  }

  /** Without faults the debt is cleared, and a vacuum keeps what its retention says. */
  private void finish() {
    delayed.forEach(BooleanSupplier::getAsBoolean);
    TableHandle handle = new HookedLogStore().handle(table, FollowedLog.unshared());
    for (String request : List.of("purge", "optimize")) {
      assertThat(new Compactor(handle).asked(request).run().problem()).isNull();
    }
    catchUp();
    assertThat(table.state().adds().values())
        .hasSizeLessThanOrEqualTo(table.has(PARTITIONED) ? REGIONS.size() : 1)
        .noneMatch(add -> add.has("deletionVector"));
    for (int days : List.of(6, 8)) {
      UpkeepTarget later =
          new UpkeepTarget(
              handle,
              new ManifestCache(IoParallelism.NONE),
              InstantSource.offset(InstantSource.system(), Duration.ofDays(days)),
              Backoff.NONE);
      Vacuum.Result result =
          Vacuum.run(
              later, new Vacuum.Options(null, Duration.ofDays(30), true, 10_000, false, false));
      count("orphans vacuumed", result.orphanFiles());
      for (int version = days < 7 ? 0 : model.size() - 1; version < model.size(); version++) {
        assertThat(table.rows(version)).isEqualTo(model.get(version));
      }
    }
  }
}
