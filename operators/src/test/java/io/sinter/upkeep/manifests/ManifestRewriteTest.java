package io.sinter.upkeep.manifests;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.vacuum.OrphanFiles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.MetadataTableUtils;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class ManifestRewriteTest {
  @TempDir Path directory;

  private TestTable fragmented(int version) {
    TestTable table =
        TestTable.builder()
            .version(version)
            .partitioned(spec -> spec.identity("region"))
            .at(directory);
    table.append(table.rows(0, 10, "first"));
    table.append(table.rows(10, 20, "first"));
    if (version > 1) {
      table.upsert(table.rows(5, 15, "second"));
      table.deleteByPosition(idIn(1, 6, 17));
      table.deleteByEquality(2, 7);
    }
    return table;
  }

  /** Each live entry's file, with the snapshot that added it and both its sequence numbers. */
  private static Set<String> entries(TestTable table) {
    Set<String> entries = new TreeSet<>();
    for (FileScanTask task :
        MetadataTableUtils.createMetadataTableInstance(table.table(), MetadataTableType.ENTRIES)
            .newScan()
            .planFiles()) {
      for (StructLike row : task.asDataTask().rows()) {
        if (row.get(0, Integer.class) != 2) {
          entries.add(
              Arrays.asList(
                      row.get(1, Long.class),
                      row.get(2, Long.class),
                      row.get(3, Long.class),
                      row.get(4, StructLike.class).get(1, Object.class))
                  .toString());
        }
      }
    }
    return entries;
  }

  private static List<ManifestFile> manifests(TestTable table) {
    return table.snapshot().allManifests(table.table().io());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void mergesManifestsAndKeepsRowsRowIdsAndSequenceNumbers(int version) {
    TestTable table = fragmented(version);
    var rows = version == 3 ? table.head().rowsWithLineage() : table.head().rows();
    Set<String> entries = entries(table);
    int count = manifests(table).size();

    assertThat(new ManifestRewrite(UpkeepFixtures.now(table)).plan().rewritten()).hasSize(count);
    assertThat(manifests(table)).hasSize(count);
    ManifestRewrite.Result result =
        new ManifestRewrite(UpkeepFixtures.now(table)).snapshotProperty("by", "test").run();

    assertThat(manifests(table))
        .hasSize(version == 1 ? 1 : 2)
        .containsExactlyInAnyOrderElementsOf(result.added());
    assertThat(table.snapshot().operation()).isEqualTo("replace");
    assertThat(table.snapshot().summary()).containsEntry("by", "test");
    assertThat(version == 3 ? table.head().rowsWithLineage() : table.head().rows()).isEqualTo(rows);
    assertThat(entries(table)).isEqualTo(entries);
    assertThat(table.dataFiles()).allMatch(file -> file.lowerBounds() != null);
    assertThat(table.table().properties())
        .doesNotContainKey(TableProperties.SNAPSHOT_ID_INHERITANCE_ENABLED);
    assertThat(new ManifestRewrite(UpkeepFixtures.now(table)).run().snapshotId()).isNull();
  }

  @Test
  void clustersByPartitionWhenOneManifestIsNotEnough() {
    TestTable table = fragmented(1);
    table.table().updateProperties().set(TableProperties.MANIFEST_TARGET_SIZE_BYTES, "1").commit();

    List<ManifestFile> added = new ManifestRewrite(UpkeepFixtures.now(table)).run().added();

    assertThat(added)
        .extracting(
            manifest ->
                StandardCharsets.UTF_8
                    .decode(manifest.partitions().get(0).lowerBound().duplicate())
                    .toString())
        .containsExactly("eu", "eu", "us", "us");
    assertThat(new ManifestRewrite(UpkeepFixtures.now(table)).run().snapshotId()).isNull();
  }

  @Test
  void startsAgainIfANeighbourRewritesAManifestAndLeavesNoLitter() {
    TestTable table = fragmented(2);
    List<List<Object>> rows = table.head().rows();

    new ManifestRewrite(
            UpkeepFixtures.racing(
                Duration.ZERO, table, () -> table.foreignRewrite(file -> true).commit()))
        .run();

    assertThat(table.head().rows()).isEqualTo(rows);
    assertThat(manifests(table)).noneMatch(ManifestFile::hasDeletedFiles);
    assertThat(new OrphanFiles(UpkeepFixtures.after(Duration.ofDays(9), table)).plan())
        .noneMatch(file -> file.endsWith(".avro"));
  }

  @Test
  void keepsTheRowIdsThatANeighbourGivesOutJustAfterAnUpgrade() {
    TestTable table = fragmented(2);
    table.table().updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
    List<List<Object>> numbered = new ArrayList<>();
    Runnable neighbour =
        () -> {
          table.append(table.rows(50, 51, "late"));
          numbered.addAll(table.head().rowsWithLineage());
        };

    new ManifestRewrite(UpkeepFixtures.racing(Duration.ZERO, table, neighbour)).run();

    assertThat(table.snapshot().operation()).isEqualTo("replace");
    assertThat(table.head().rowsWithLineage()).isEqualTo(numbered);
  }

  @Test
  void aCommitWronglyReportedAsFailedIsNotUndoneOrRepeated() {
    TestTable table = fragmented(2);

    ManifestRewrite.Result result =
        new ManifestRewrite(
                UpkeepFixtures.misreporting(table, () -> table.append(table.rows(50, 51, "late"))))
            .run();

    assertThat(table.snapshot().parentId()).isEqualTo(result.snapshotId());
    assertThat(table.head().ids()).hasSize(16).contains(50L);
  }
}
