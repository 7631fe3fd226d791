package io.sinter.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.commit.loop.FileChanges;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class UpkeepCommitTest {
  @TempDir Path directory;

  @Test
  void refusesASnapshotThatDoesMoreThanWasAsked() {
    TestTable table = TestTable.builder().at(directory);
    DataFile data = table.append(table.rows(0, 5, "v")).get(0);
    DeleteFile keys = table.deleteByEquality(1).get(0);

    assertRefused(table, pinned -> pinned.newDelete().deleteFile(data), "change other data files");
    assertRefused(table, pinned -> pinned.newRewrite().deleteFile(keys), "may still delete rows");
    assertRefused(
        table,
        pinned -> pinned.newOverwrite().deleteFile(data).addFile(data),
        "renumber or alter " + data.location());
  }

  private static void assertRefused(
      TestTable table, Function<Table, SnapshotUpdate<?>> update, String message) {
    Set<String> before = table.filesOnDisk();
    UpkeepTarget target = UpkeepFixtures.now(table);

    assertThatThrownBy(
            () ->
                new UpkeepCommit(target, "test")
                    .run(target.table().refresh(), draft -> draft.stage(new FileChanges(), update)))
        .hasMessageContaining(message);

    assertThat(table.filesOnDisk()).isEqualTo(before);
  }
}
