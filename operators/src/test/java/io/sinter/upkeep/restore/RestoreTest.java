package io.sinter.upkeep.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.UpkeepTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class RestoreTest {
  @TempDir Path directory;
  private TestTable table;
  private DataFile firstFile;
  private Snapshot first;

  @BeforeEach
  void create() {
    table = TestTable.builder().at(directory);
    firstFile = table.append(table.rows(0, 5, "first")).get(0);
    first = table.snapshot();
    table.upsert(table.rows(3, 8, "second"));
  }

  private Restore.Result restore(UpkeepTarget target, Object version) {
    return Restore.run(target, version.toString(), null, false);
  }

  @Test
  void goesBackByTimeAndForwardByVersion() {
    var newest = table.head().rows();
    String then = Instant.ofEpochMilli(first.timestampMillis()).toString();

    assertThat(Restore.run(UpkeepFixtures.now(table), null, then, true).snapshotId())
        .isEqualTo(first.snapshotId());
    assertThat(table.head().rows()).isEqualTo(newest);
    Restore.Result back = Restore.run(UpkeepFixtures.now(table), null, then, false);
    assertThat(table.head().rows()).isEqualTo(StockReader.asRows(table.rows(0, 5, "first")));
    assertThat(back.warnings()).singleElement().asString().contains("will not replay");

    restore(UpkeepFixtures.now(table), back.previousSnapshotId());
    assertThat(table.head().rows()).isEqualTo(newest);
  }

  @Test
  void refusesWhatItCannotRestore() throws IOException {
    long head = table.snapshot().snapshotId();
    Files.delete(UpkeepFixtures.path(firstFile.location()));

    assertThatThrownBy(() -> restore(UpkeepFixtures.now(table), first.snapshotId()))
        .hasMessageContaining("lacks 1 file, such as " + firstFile.location());
    assertThatThrownBy(() -> restore(UpkeepFixtures.now(table), 7))
        .hasMessageContaining("no snapshot, tag or branch '7'");
    assertThatThrownBy(() -> Restore.run(UpkeepFixtures.now(table), null, "2001-01-01", false))
        .hasMessageContaining("no snapshot that old");
    assertThatThrownBy(() -> Restore.run(UpkeepFixtures.now(table), null, "2999-01-01", false))
        .hasMessageContaining("in the future");
    assertThatThrownBy(() -> Restore.run(UpkeepFixtures.now(table), null, "noon", false))
        .hasMessageContaining("Cannot read timestamp 'noon'");
    assertThat(table.snapshot().snapshotId()).isEqualTo(head);
  }

  @Test
  void neverErasesACommitThatItDidNotSee() {
    Runnable writer = () -> table.append(table.rows(50, 51, "late"));
    assertThatThrownBy(
            () -> restore(UpkeepFixtures.racing(Duration.ZERO, table, writer), first.snapshotId()))
        .hasMessageContaining("Stop its writers");
    assertThat(table.head().ids()).hasSize(9);

    restore(UpkeepFixtures.misreporting(table, writer), first.snapshotId());
    assertThat(table.head().ids()).containsExactly(0L, 1L, 2L, 3L, 4L, 50L);
  }
}
