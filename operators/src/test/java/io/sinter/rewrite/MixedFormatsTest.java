package io.sinter.rewrite;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import io.sinter.verify.Gate;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ContentFileUtil;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One group whose files take the columnar path and the row path, deleting from each other. */
class MixedFormatsTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(
              3,
              "tags",
              Types.MapType.ofOptional(4, 5, Types.StringType.get(), Types.LongType.get())));

  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro", "orc"})
  void aRewriteKeepsTheRows(String output) {
    TestTable table = mixedTable(output);
    List<List<Object>> before = table.head().rows();

    Candidate candidate = run(table, TaskKind.REWRITE);

    RewriteFiles rewrite =
        table.table().newRewrite().validateFromSnapshot(table.snapshot().snapshotId());
    table.dataFiles().forEach(rewrite::deleteFile);
    candidate.data().forEach(rewrite::addFile);
    rewrite.commit();
    assertThat(candidate.data())
        .hasSizeGreaterThan(1)
        .allMatch(file -> file.location().endsWith(output));
    assertThat(table.head().rows()).hasSizeBetween(500, 899).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "avro"})
  void aConversionKeepsTheRows(String output) {
    TestTable table = mixedTable(output);
    List<List<Object>> before = table.head().rows();

    Candidate candidate = run(table, TaskKind.CONVERT);

    RowDelta delta = table.table().newRowDelta();
    table.deleteFiles().stream()
        .filter(
            file ->
                !candidate
                    .unchanged()
                    .contains(ContentFileUtil.referencedDataFileLocation(file) + ""))
        .forEach(delta::removeDeletes);
    candidate.deletes().forEach(delta::addDeletes);
    delta.commit();
    assertThat(table.deleteFiles()).noneMatch(LiveFiles::isEquality);
    assertThat(table.head().rows()).isEqualTo(before);
  }

  private TestTable mixedTable(String output) {
    TestTable table =
        TestTable.builder()
            .schema(SCHEMA)
            .property("sinter.target-file-size-bytes", "2000")
            .at(directory);
    int first = 0;
    for (String format : List.of("parquet", "avro", "orc", "parquet")) {
      writeAs(table, format);
      table.upsert(rows(table, first, first + 300), "id", "region");
      long toDelete = first + 7;
      table.deleteByPosition(TestTable.idIn(toDelete, toDelete - 100));
      first += 150;
    }
    table.deleteByEquality(rows(table, 0, 5), "id", "region");
    writeAs(table, output);
    return table;
  }

  private static void writeAs(TestTable table, String format) {
    table.table().updateProperties().set(TableProperties.DEFAULT_FILE_FORMAT, format).commit();
  }

  private static List<Record> rows(TestTable table, long from, long to) {
    List<Record> rows = new ArrayList<>();
    for (long id = from; id < to; id++) {
      Map<String, Long> tags = new LinkedHashMap<>();
      for (long tag = id % 5; tag > 0; tag--) {
        tags.put("tag" + tag, from + tag);
      }
      rows.add(table.row(id, id % 3 == 0 ? null : "r" + id % 3, tags));
    }
    return rows;
  }

  private static Candidate run(TestTable table, TaskKind kind) {
    TableView view = table.view();
    Snapshot head = table.snapshot();
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
    Task task = Tasks.forAllFiles(table, kind, null);
    // Too little memory for the keys, so that both sides spill.
    Candidate candidate = Rewriter.run(view, LiveFiles.at(view, head, manifests), task, 16_000);
    return Gate.check(view, manifests.read(view, head), task, candidate, 16_000).candidate();
  }
}
