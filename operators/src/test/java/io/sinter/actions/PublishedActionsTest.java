package io.sinter.actions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import java.nio.file.Path;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PublishedActionsTest {
  @Test
  void aRewriteIsRefusedOnTheTargetAndWorksOnTheSource(@TempDir Path directory) {
    TestTable main = TestTable.builder().at(directory);
    main.append(main.rows(0, 10, "a"));
    main.append(main.rows(10, 20, "b"));
    main.table().manageSnapshots().createBranch("ingest").commit();
    main.table()
        .updateProperties()
        .set("sinter.branch", "ingest")
        .set("sinter.publish-to", "main")
        .commit();

    assertThatThrownBy(rewrite(main)::execute)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("both name 'main'");
    assertThat(rewrite(main).option("branch", "ingest").execute().addedDataFilesCount()).isOne();

    assertThat(main.dataFiles()).hasSize(2);
    assertThat(main.onBranch("ingest").dataFiles()).hasSize(1);
  }

  private static RewriteDataFiles rewrite(TestTable table) {
    return SinterActions.forPaths()
        .withParallelism(1)
        .rewriteDataFiles(table.table())
        .option("rewrite-all", "true");
  }
}
