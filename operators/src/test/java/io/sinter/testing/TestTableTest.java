package io.sinter.testing;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every other test trusts these fixtures, so they are checked against rows worked out by hand. */
class TestTableTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({"2,PARQUET", "2,ORC", "2,AVRO", "3,PARQUET", "3,AVRO"})
  void writesWhatItSays(int version, FileFormat format) {
    TestTable t =
        TestTable.builder()
            .version(version)
            .format(format)
            .partitioned(spec -> spec.identity("region"))
            .at(dir);
    t.append(t.rows(0, 6, "a"));
    t.upsert(List.of(t.row(1L, "us", "b"), t.row(1L, "us", "c")));
    t.deleteByEquality(0);
    assertThat(t.deleteByPosition(idIn(2, 3))).hasSize(2).allMatch(ContentFileUtil::isFileScoped);
    t.deleteByPosition(idIn(5));
    List<List<Object>> expected = List.of(List.of(1L, "us", "c"), List.of(4L, "eu", "a"));
    assertThat(t.head().rows()).isEqualTo(expected);
    List<List<Object>> before = t.isV3() ? t.head().rowsWithLineage() : expected;

    t.foreignRewrite(file -> true).commit();

    assertThat(t.dataFiles()).hasSize(2);
    assertThat(t.isV3() ? t.head().rowsWithLineage() : t.head().rows()).isEqualTo(before);
  }

  @Test
  void writesPartitionScopedDeletesOnABranchInACatalog() {
    try (SqliteCatalog sqlite = new SqliteCatalog(dir)) {
      TestTable main = TestTable.builder().in(sqlite.catalog(), "db.t");
      main.append(main.rows(0, 3, "a"));
      TestTable audit = main.onBranch("audit");
      audit.append(main.rows(3, 4, "a"));

      audit.deleteByPositionPerPartition(idIn(1));

      assertThat(audit.deleteFiles()).hasSize(1).noneMatch(ContentFileUtil::isFileScoped);
      assertThat(audit.head().ids()).containsExactly(0L, 2L, 3L);
      assertThat(main.head().ids()).containsExactly(0L, 1L, 2L);
      assertThat(main.filesOnDisk()).filteredOn(path -> path.endsWith(".parquet")).hasSize(3);
    }
  }
}
