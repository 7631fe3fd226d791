package io.sinter.upkeep.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReachableFilesTest {
  @TempDir Path directory;
  private TestTable table;

  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory.resolve("table"));
  }

  private ReachableFiles reachable(List<String> locations) {
    AppendFiles append = table.table().newFastAppend();
    for (String location : locations) {
      append.appendFile(
          DataFiles.builder(table.table().spec())
              .withPath(location)
              .withFileSizeInBytes(1)
              .withRecordCount(1)
              .build());
    }
    append.commit();
    ReachableFiles reachable = new ReachableFiles(UpkeepFixtures.now(table));
    reachable.addAll(table.view());
    return reachable;
  }

  @Test
  void findsAFileUnderAnySpellingButNotAnotherOfTheSameName() throws IOException {
    Path real = UpkeepFixtures.write(directory.resolve("real/linked.parquet"));
    Path link = Files.createSymbolicLink(directory.resolve("link"), real.getParent());
    ReachableFiles reachable =
        reachable(List.of("s3a://b/p=a b/part-0.parquet", link + "/linked.parquet"));

    assertThat(
            reachable.absent(
                List.of(
                    "s3://b/p=a b/part-0.parquet",
                    "s3://b/p=a%20b/part-0.parquet",
                    "gs://other/p=a b//part-0.parquet",
                    "file:" + real,
                    "s3://b/p=c/part-0.parquet",
                    "s3://b/p=a b/part-1.parquet")))
        .containsExactlyInAnyOrder("s3://b/p=c/part-0.parquet", "s3://b/p=a b/part-1.parquet");
  }

  @Test
  void readsAManifestAgainOnlyForAFileInDoubtAndFailsIfItCannot() throws IOException {
    List<String> live = IntStream.range(0, 100).mapToObj("s3://b/t/%d.parquet"::formatted).toList();
    ReachableFiles reachable = reachable(live);
    Files.delete(Path.of(table.snapshot().allManifests(table.table().io()).get(0).path()));

    assertThat(reachable.absent(live)).isEmpty();
    assertThat(reachable.absent(List.of("s3://b/t/new.parquet"))).hasSize(1);
    assertThatThrownBy(() -> reachable.absent(List.of("s3://b/t/old/7.parquet")))
        .hasMessageContaining("Cannot tell which files are in use");
  }
}
