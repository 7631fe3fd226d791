package io.sinter.actions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.TestTable;
import io.sinter.testing.UnmappedFiles;
import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.actions.RewriteDataFiles;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An action rewrites the rest of a group, and does not pass over the file that it left. */
class SetAsideActionsTest {
  private TestTable table;
  private String bad;
  private RewriteDataFiles action;

  @BeforeEach
  void fill(@TempDir Path directory) {
    table = TestTable.builder().at(directory);
    for (int i = 0; i < 5; i++) {
      table.append(table.rows(10 * i, 10 * i + 10, "v"));
    }
    bad = UnmappedFiles.append(table, 100);
    action = SinterActions.forPaths().withParallelism(1).rewriteDataFiles(table.table());
  }

  @Test
  void anActionRewritesTheRestAndThenThrows() {
    assertThatThrownBy(action::execute).hasMessageContaining(bad);

    assertThat(table.dataFiles())
        .extracting(DataFile::recordCount)
        .containsExactlyInAnyOrder(1L, 50L);
  }

  @Test
  void withPartialProgressItListsTheFileAsFailed() {
    RewriteDataFiles.Result result = action.option("partial-progress.enabled", "true").execute();

    assertThat(result.rewrittenDataFilesCount()).isEqualTo(5);
    assertThat(result.failedDataFilesCount()).isOne();
  }
}
