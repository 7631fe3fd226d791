package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.options.JobSettings;
import io.sinter.options.TablePolicy;
import io.sinter.plan.FileTriage;
import io.sinter.plan.Plan;
import io.sinter.plan.TidyFiles;
import io.sinter.testing.Ballast;
import io.sinter.testing.HookedIO.Access;
import io.sinter.testing.TestTable;
import io.sinter.traffic.ReadTraffic;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A look at a table loads the files that may need work, and plans as if it had loaded all. */
class TableStateTest extends HookedTable {
  @Test
  void aPollReadsOnlyTheNewManifestAndLoadsNoHealthyFile() {
    Ballast.add(table, "eu", 1100);
    append(1);
    job.decide();
    append(4);
    List<String> read = new ArrayList<>();
    storage =
        (access, location) -> {
          if (access == Access.READ) {
            read.add(location);
          }
        };

    assertThat(job.decide().tasks()).hasSize(2);

    List<ManifestFile> manifests = table.snapshot().allManifests(table.table().io());
    read.remove(table.snapshot().manifestListLocation());
    assertThat(read)
        .containsExactlyInAnyOrderElementsOf(
            manifests.subList(0, 4).stream().map(ManifestFile::path).toList());
    assertThat(health().draft().tableState().files().data()).hasSize(10);
    assertThat(stats.debt().dataFiles()).isEqualTo(1110);
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = {1, 2, 3, 4})
  void theUntidyFilesGiveTheSamePlanAndDebtAsAllOfThem(long seed) {
    Random random = new Random(seed);
    table =
        TestTable.builder()
            .version(2 + (int) seed % 2)
            .format(FileFormat.AVRO)
            .property(TableProperties.AVRO_COMPRESSION, "uncompressed")
            .partitioned(spec -> spec.truncate("id", 1000))
            .at(directory.resolve("random"));
    int spared = 0;
    for (int step = 0; step < 14; step++) {
      long first = 1000L * random.nextInt(4) + 70L * step;
      table.append(table.rows(first, first + (random.nextBoolean() ? 5 : 70), "v".repeat(40)));
      switch (random.nextInt(6)) {
        case 0 -> table.deleteByEquality(first);
        case 1, 2 -> table.deleteByPosition(row -> (Long) row.getField("id") % 70 < 1 + first % 9);
        default -> {}
      }
      TablePolicy policy =
          new JobSettings(
                  Map.of(
                      "target-file-size-bytes", "3kb",
                      "min-input-files", "" + (2 + random.nextInt(3)),
                      "equality-delete-file-threshold", "" + (1 + random.nextInt(2)),
                      "position-delete-file-threshold", "" + (1 + random.nextInt(2)),
                      "delete-file-threshold", "" + (1 + random.nextInt(6)),
                      "partition-quiet-time", random.nextInt(4) == 0 ? "1h" : "0s"),
                  Map.of())
              .resolve(Map.of());
      Instant now = Instant.now();
      TableState untidy = TableState.forUpkeep(table.view(), policy, services.manifests(), now);
      TableState all = untidy.with(policy, file -> true);

      assertThat(work(untidy)).isEqualTo(work(all));
      assertThat(untidy.debt()).isEqualTo(all.debt());
      spared += all.files().data().size() - untidy.files().data().size();
    }
    assertThat(spared).isPositive();
  }

  @Test
  void partitionsShareTheSmallFilesThatOnePlanMayLoad() {
    Ballast.add(table, "eu", 500);
    Ballast.add(table, "us", 300);
    Ballast.add(table, "af", 10);
    TablePolicy policy = JobSettings.NONE.resolve(Map.of("sinter.target-file-size-bytes", "99gb"));
    TableState state =
        TableState.forUpkeep(table.view(), policy, services.manifests(), Instant.now());

    FileTriage triage =
        new FileTriage(
            state.index(),
            policy,
            state.layout(),
            2,
            state.history().timeline(),
            file -> false,
            410);

    assertThat(triage.untidy()).hasSize(10 + 200 + 200);
    assertThat(triage.tidy().values()).map(TidyFiles::small).containsExactlyInAnyOrder(300, 100);
  }

  private static Set<Object> work(TableState state) {
    Plan plan = new PlanSession(new ReadTraffic()).upkeep(state, new SetAsideTracker()).plan();
    Set<Object> work = new HashSet<>(plan.deferred());
    plan.groups().forEach(group -> work.add(List.of(group.kind(), group.files())));
    plan.partitions().forEach(each -> work.add(List.of(each.partition(), each.readCostNow())));
    return work;
  }
}
