package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.flink.ExecutionEnvironments;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileReader;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(180)
class EraseTest {
  /** The greatest of its column, and short enough to be a bound as it is. */
  private static final String MARKER = "zz-marker";

  private static final String WHERE = "value = '" + MARKER + "'";

  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      new MiniClusterExtension(
          new MiniClusterResourceConfiguration.Builder()
              .setConfiguration(ExecutionEnvironments.embedded(2))
              .setNumberSlotsPerTaskManager(2)
              .build());

  @TempDir Path dir;
  private TestTable t;

  private static TableBuilder plain() {
    return TestTable.builder()
        .property("write.parquet.compression-codec", "uncompressed")
        .property("write.delete.parquet.compression-codec", "uncompressed");
  }

  private CommandRun erase(String... flags) {
    return CommandRun.of(new String[] {"erase", dir.toString(), "--json", "--where", WHERE}, flags);
  }

  private void vacuum() {
    CommandRun.of(
            "vacuum",
            dir.toString(),
            "--retain-hours",
            "0",
            "--retain-writer-hours",
            "0",
            "--force")
        .assertDone();
  }

  private static List<String> holders(CommandRun run) throws IOException {
    List<String> names = new ArrayList<>();
    run.json()
        .get("holders")
        .forEach(each -> names.add(each.get("kind").asText() + " " + each.get("name").asText()));
    return names;
  }

  private List<String> stillHolding() throws IOException {
    CommandRun check = erase("--check");
    assertThat(check.code()).as(check.err()).isOne();
    return holders(check);
  }

  /** By their bytes or, for Avro, by what Avro's own reader makes of them. */
  private List<String> filesWithMarker() throws IOException {
    List<String> found = new ArrayList<>();
    for (String file : t.filesOnDisk()) {
      StringBuilder text =
          new StringBuilder(Files.readString(Path.of(file), StandardCharsets.ISO_8859_1));
      if (file.endsWith(".avro")) {
        try (var records = new DataFileReader<>(new File(file), new GenericDatumReader<>())) {
          records.forEach(text::append);
        }
      }
      if (text.indexOf(MARKER) >= 0) {
        found.add(file);
      }
    }
    return found;
  }

  private void assertGone() throws IOException {
    assertThat(filesWithMarker()).isEmpty();
    assertThat(erase("--check").assertDone().json().get("erased").asBoolean()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void nothingHoldsTheValueAfterAVacuum(int version) throws IOException {
    t = plain().version(version).partitioned(spec -> spec.identity("region")).at(dir);
    DataFile untouched = t.append(t.rows(100, 200, "other")).get(0);
    t.append(List.of(t.row(0L, "eu", "a"), t.row(2L, "eu", MARKER), t.row(1L, "us", MARKER)));
    t.append(List.of(t.row(4L, "eu", "b"), t.row(6L, "eu", MARKER)));
    t.deleteByEquality(t.rows(6, 7, MARKER), "id", "value");
    t.deleteByPosition(TestTable.idIn(100, 101));
    t.table().manageSnapshots().createTag("audit", t.snapshot().snapshotId()).commit();
    assertThat(filesWithMarker()).anyMatch(file -> file.contains("/metadata/"));
    assertThat(stillHolding()).contains("branch main");
    Set<String> before = t.filesOnDisk();
    assertThat(erase("--dry-run").assertDone().json().get("deleted_rows").asInt()).isEqualTo(2);
    assertThat(t.filesOnDisk()).isEqualTo(before);

    CommandRun erased = erase().assertDone();

    assertThat(erased.json().get("deleted_rows").asInt()).isEqualTo(2);
    assertThat(holders(erased)).contains("tag audit").doesNotContain("branch main");
    assertThat(erased.out()).contains("until a vacuum after");
    assertThat(t.head().ids()).hasSize(100).contains(0L, 4L);
    assertThat(t.dataFiles()).map(DataFile::location).contains(untouched.location());
    vacuum();
    assertThat(stillHolding()).contains("tag audit");
    t.table().manageSnapshots().removeTag("audit").commit();
    vacuum();
    assertGone();
  }

  @Test
  void findsAKeyInAnEqualityDeleteAndARowInAFileThatNothingLists() throws IOException {
    t = plain().at(dir);
    t.append(t.rows(0, 5, "a"));
    t.deleteByEquality(t.rows(9, 10, MARKER), "value");
    assertThat(stillHolding()).contains("branch main");
    erase().assertDone();
    vacuum();
    assertGone();

    String stray = t.files().data(t.rows(7, 8, MARKER)).get(0).location();
    Path torn =
        Files.writeString(dir.resolve("data/torn.parquet"), "PAR1 half of a file with " + MARKER);
    assertThat(stillHolding()).containsExactlyInAnyOrder("file " + stray, "file " + torn);
    vacuum();
    assertGone();
  }

  @Test
  void aRemovedFilesBoundsCountOnceTheFileIsGone() throws IOException {
    t = plain().at(dir);
    t.append(t.rows(0, 5, "a"));
    t.table().newDelete().deleteFile(t.append(t.rows(5, 6, MARKER)).get(0)).commit();
    vacuum();
    assertThat(filesWithMarker()).singleElement().asString().contains("/metadata/");
    assertThat(stillHolding()).contains("branch main");

    erase().assertDone();
    vacuum();

    assertGone();
  }

  @Test
  void namesAWriterAndTheMetadataThatHasThePartitionsPath() throws IOException {
    t =
        plain()
            .partitioned(spec -> spec.identity("value"))
            .property("write.summary.partition-limit", "9")
            .at(dir);
    AppendFiles append =
        t.table()
            .newAppend()
            .set("flink.job-id", "ingest")
            .set("flink.max-committed-checkpoint-id", "1");
    t.files()
        .data(List.of(t.row(1L, "eu", MARKER), t.row(2L, "eu", "a")))
        .forEach(append::appendFile);
    append.commit();

    assertThat(holders(erase().assertDone())).contains("writer Flink job ingest");
    vacuum();

    assertThat(stillHolding())
        .containsExactlyInAnyOrderElementsOf(
            filesWithMarker().stream().map(file -> "file " + file).toList())
        .allMatch(holder -> holder.endsWith(".metadata.json"));
  }

  @Test
  void erasesFromBothBranchesOfAPublishedTable() throws IOException {
    t = plain().at(dir);
    t.append(List.of(t.row(1L, "eu", MARKER), t.row(2L, "eu", "a")));
    t.table().manageSnapshots().createBranch("ingest").commit();
    t.table()
        .updateProperties()
        .set("sinter.branch", "ingest")
        .set("sinter.publish-to", "main")
        .commit();

    erase().assertDone();
    vacuum();

    assertThat(t.head().ids()).containsExactly(2L);
    assertGone();
  }
}
