package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class RewriteCommandsTest {
  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(ExecutionEnvironments.embedded(2))
              .setNumberSlotsPerTaskManager(2)
              .build());

  @TempDir Path dir;
  private TestTable t;

  private void given(TableBuilder table) {
    t = table.partitioned(spec -> spec.identity("region")).at(dir);
    t.append(t.rows(0, 10, "first"));
    t.append(t.rows(10, 20, "second"));
  }

  private CommandRun sinter(String... args) {
    return CommandRun.of(args, dir.toString());
  }

  private JsonNode json(String command, String flags) throws IOException {
    return sinter((command + " --json" + flags).split(" ")).assertDone().json();
  }

  /** A dry run and a second run change no file, and the run between them changes no row. */
  private JsonNode runThrice(String command) throws IOException {
    List<List<Object>> rows = t.head().rows();
    Set<String> before = t.filesOnDisk();
    assertThat(json(command, " --dry-run").get("tasks")).isNotEmpty();
    assertThat(t.filesOnDisk()).isEqualTo(before);

    JsonNode first = json(command, "");
    assertThat(first.get("commits").asInt()).isPositive();
    assertThat(t.head().rows()).isEqualTo(rows);

    Set<String> after = t.filesOnDisk();
    assertThat(json(command, "").get("commits").asInt()).isZero();
    assertThat(t.filesOnDisk()).isEqualTo(after);
    return first;
  }

  private void assertRefused(String message, String... args) {
    Set<String> before = t.filesOnDisk();
    sinter(args).assertRefused(message);
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void purgeAndVacuumLeaveTheRowOnNeitherBranchOfAPublishedTable() throws IOException {
    given(
        TestTable.builder()
            .format(FileFormat.AVRO)
            .property("write.avro.compression-codec", "uncompressed"));
    t.table().manageSnapshots().createBranch("ingest").commit();
    t.table()
        .updateProperties()
        .set("sinter.branch", "ingest")
        .set("sinter.publish-to", "main")
        .commit();
    TestTable source = t.onBranch("ingest");
    source.append(source.rows(20, 21, "secret"));
    json("compact", "");
    source.deleteByEquality(20);
    assertThat(filesWith("secret")).isNotEmpty();

    assertThat(json("purge", "").get("holding_refs")).isEmpty();
    json("vacuum", " --retain-hours 0 --force");

    assertThat(filesWith("secret")).isEmpty();
    assertThat(t.head().rows()).hasSize(20).isEqualTo(source.head().rows());
    assertThat(json("report", " --output " + dir.resolve("page.html")).toString())
        .contains("Branch 'main' has the rows of 'ingest'", "source of branch main");
  }

  private List<Path> filesWith(String text) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains(text)) {
          found.add(file);
        }
      }
    }
    return found;
  }

  @Test
  void purgeSaysWhichSnapshotsAndTagsStillHoldTheRows() throws IOException {
    given(TestTable.builder());
    long holding = t.snapshot().snapshotId();
    t.table().manageSnapshots().createTag("audit", holding).commit();
    t.deleteByPosition(TestTable.idIn(12, 13));
    long deleting = t.snapshot().snapshotId();
    assertRefused("the condition on column 'id'", "purge", "--where", "id = 12");

    JsonNode result = runThrice("purge --where region='eu'");

    assertThat(result.get("data_files_removed").asInt()).isOne();
    assertThat(result.get("holding_snapshots"))
        .map(JsonNode::asLong)
        .containsExactly(holding, deleting, t.snapshot().parentId());
    assertThat(t.snapshot().allManifests(t.table().io())).noneMatch(ManifestFile::hasDeletedFiles);
    assertThat(result.get("holding_refs")).map(JsonNode::asText).containsExactly("audit");
    assertThat(t.dataFiles().stream().mapToLong(DataFile::recordCount).sum()).isEqualTo(19);
    assertThat(sinter("purge", "--dry-run").out())
        .contains("has deleted rows", "until a vacuum", "tags and branches: audit");
  }

  @Test
  void optimizePacksSortsAndZOrders() throws IOException {
    given(TestTable.builder());
    assertRefused("it has no sort order", "optimize", "--sort");
    assertRefused("both --sort and --zorder-by", "optimize", "--sort", "--zorder-by", "id");
    assertRefused("unknown column 'valu'", "optimize", "--zorder-by", "id, valu");

    runThrice("optimize");
    assertThat(t.dataFiles()).hasSize(2);

    assertThat(runThrice("optimize --zorder-by id,value").get("data_files_added").asInt())
        .isEqualTo(2);

    t.table().replaceSortOrder().desc("id").commit();
    runThrice("optimize --sort --where region='us'");
    assertThat(t.head().stored().stream().map(each -> (Long) each.row().get(0)))
        .containsSequence(19L, 17L, 15L, 13L, 11L, 9L, 7L, 5L, 3L, 1L);
  }

  @Test
  void upgradeTurnsPositionFilesIntoVectorsAndNeedsForceUnderFlink() throws IOException {
    given(TestTable.builder().property("write.upsert.enabled", "true"));
    t.deleteByPosition(TestTable.idIn(0));
    t.deleteByPositionPerPartition(TestTable.idIn(1, 11));
    t.deleteByEquality(4);
    List<String> data = t.dataFiles().stream().map(DataFile::location).toList();
    assertRefused("Use --force", "upgrade", "--format-version", "3");
    assertRefused("from format version 2 back to 1", "upgrade", "--format-version", "1");
    assertRefused("Unknown format version 4", "upgrade", "--format-version", "4");

    JsonNode result = runThrice("upgrade --format-version 3 --force");

    assertThat(result.get("warnings").toString()).contains("upsert sink of Flink 1.19");
    assertThat(t.isV3()).isTrue();
    assertThat(t.deleteFiles(FileContent.POSITION_DELETES))
        .hasSize(3)
        .allMatch(ContentFileUtil::isDV);
    assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).hasSize(1);
    assertThat(t.dataFiles()).map(DataFile::location).hasSameElementsAs(data);
  }

  @Test
  void upgradeRefusesAVersionAtWhichTheTableCouldNotBeCompacted() {
    given(TestTable.builder().version(1).format(FileFormat.ORC));
    assertRefused("row lineage", "upgrade", "--format-version", "3");

    assertThat(sinter("upgrade", "--format-version", "2").out())
        .contains("upgraded from format version 1 to 2");

    assertThat(TableUtil.formatVersion(t.table())).isEqualTo(2);
    assertThat(t.head().ids()).hasSize(20);
  }
}
