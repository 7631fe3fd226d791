package io.sinter.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import io.sinter.upkeep.register.DropTable;
import io.sinter.upkeep.restore.Restore;
import io.sinter.upkeep.vacuum.Vacuum;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.hadoop.HadoopTables;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg loads a table of format version 4, whose files Sinter cannot be sure to find. */
class NewerFormatTest {
  @TempDir Path directory;

  @Test
  void upkeepRefusesItAndChangesNoFile() {
    // The location of such a table must have a scheme.
    String location = "file:" + directory;
    TestTable table =
        new TestTable(
            new TableName(location),
            new HadoopTables(new CatalogConfig(Map.of()).hadoop())
                .create(
                    TestTable.SCHEMA,
                    PartitionSpec.unpartitioned(),
                    Map.of("format-version", "4"),
                    location));
    table.append(table.rows(0, 5, "first"));
    String first = String.valueOf(table.snapshot().snapshotId());
    table.append(table.rows(5, 10, "second"));
    Set<String> files = table.filesOnDisk();
    UpkeepTarget target = UpkeepFixtures.after(Duration.ofDays(30), table);
    Vacuum.Options everything =
        new Vacuum.Options(Duration.ZERO, Duration.ZERO, true, Vacuum.MAX_DELETES, true, false);

    List<ThrowingCallable> operations =
        List.of(
            () -> Vacuum.run(target, everything),
            () -> Fsck.run(target, new Fsck.Options(true, List.of(), false, false)),
            () -> new ManifestRewrite(target).run(),
            () -> DeleteRows.run(target, "id = 1", false),
            () -> Restore.run(target, first, null, false),
            () -> DropTable.run(UpkeepFixtures.TABLES, table.name(), true, false));

    for (ThrowingCallable operation : operations) {
      assertThatThrownBy(operation)
          .isInstanceOf(SinterException.class)
          .hasMessageContaining("format version 4 is unknown");
    }
    assertThat(table.filesOnDisk()).isNotEmpty().isEqualTo(files);
  }
}
