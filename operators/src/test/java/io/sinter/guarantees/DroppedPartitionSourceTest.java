package io.sinter.guarantees;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileFinding;
import io.sinter.testing.Compactor;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of a spec whose source column was dropped keep their partitions, and so their deletes. */
class DroppedPartitionSourceTest extends Scenario {
  /** A partition field on column {@code old}, two values of it, and their partitions' paths. */
  enum Field {
    IDENTITY(Types.StringType.get(), spec -> spec.identity("old", "p"), "a", "b", "a", "b"),
    INTEGER(Types.IntegerType.get(), spec -> spec.identity("old", "p"), 7, 8, "7", "8"),
    BINARY(Types.BinaryType.get(), s -> s.identity("old", "p"), b(0), b(4), "AAAA", "BAAA"),
    BUCKET(Types.IntegerType.get(), spec -> spec.bucket("old", 4, "p"), 1, 34, "0", "3"),
    TRUNCATE(Types.LongType.get(), spec -> spec.truncate("old", 10, "p"), 17L, 28L, "10", "20"),
    DAY(
        Types.DateType.get(),
        spec -> spec.day("old", "p"),
        LocalDate.of(2030, 1, 30),
        LocalDate.of(2030, 1, 31),
        "2030-01-30",
        "2030-01-31");

    private final Type type;
    private final UnaryOperator<PartitionSpec.Builder> spec;
    private final Object[] values;
    private final String first;
    private final String second;

    Field(
        Type type,
        UnaryOperator<PartitionSpec.Builder> spec,
        Object one,
        Object two,
        String first,
        String second) {
      this.type = type;
      this.spec = spec;
      this.values = new Object[] {one, two, null};
      this.first = "p=" + first;
      this.second = "p=" + second;
    }

    private static ByteBuffer b(int first) {
      return ByteBuffer.wrap(new byte[] {(byte) first, 0, 0});
    }
  }

  private Field field;
  private Schema withSource;

  /** Ids 1 to 4 in each of two partitions and in that of null, each of which has two files. */
  private void given(Field chosen, int version, FileFormat format) {
    field = chosen;
    Schema schema =
        new Schema(required(1, "id", Types.LongType.get()), optional(2, "old", field.type));
    t = avro(version).format(format).schema(schema).partitioned(field.spec).at(dir);
    t.append(inEachPartition(1, 2));
    t.append(inEachPartition(3, 4));
  }

  private List<Record> inEachPartition(int... ids) {
    return IntStream.range(0, 3)
        .boxed()
        .flatMap(partition -> IntStream.of(ids).mapToObj(id -> row(id, partition)))
        .toList();
  }

  private Record row(long id, int partition) {
    return t.row(id, field.values[partition]);
  }

  private void drop() {
    withSource = t.table().schema();
    t.table().updateSpec().removeField("p").commit();
    t.table().updateSchema().deleteColumn("old").commit();
  }

  /** Iceberg's other append would fail to merge the old spec's manifests. */
  private void fastAppend(Record... rows) {
    t.table().newFastAppend().appendFile(t.files().data(List.of(rows)).get(0)).commit();
  }

  private void commit(UnaryOperator<TableMetadata.Builder> change) {
    TableOperations operations = ((HasTableOperations) t.table()).operations();
    TableMetadata base = operations.current();
    operations.commit(base, change.apply(TableMetadata.buildFrom(base)).build());
  }

  private void removeSchemasBut(Integer... kept) {
    Set<Integer> ids = new HashSet<>(t.table().schemas().keySet());
    ids.remove(t.table().schema().schemaId());
    List.of(kept).forEach(ids::remove);
    commit(
        builder -> {
          new MetadataUpdate.RemoveSchemas(ids).applyTo(builder);
          return builder;
        });
  }

  /** The live ids by partition. Iceberg's reader is shown the column again, or it would fail. */
  private Map<String, List<Long>> found() throws IOException {
    TableMetadata now = ((HasTableOperations) t.table()).operations().current();
    assertThat(now.currentSnapshot().schemaId()).isEqualTo(now.currentSchemaId());
    TableMetadata undropped =
        TableMetadata.buildFrom(now).setCurrentSchema(withSource, now.lastColumnId()).build();
    Table table = new BaseTable(new StaticTableOperations(undropped, t.table().io(), null), "t");
    Map<String, List<Long>> ids = new TreeMap<>();
    try (var tasks = table.newScan().planFiles()) {
      for (FileScanTask task : tasks) {
        String path = task.spec().partitionToPath(task.partition());
        for (var stored : new StockReader(table, now.currentSnapshot()).stored(task, false)) {
          ids.computeIfAbsent(task.spec().isUnpartitioned() ? "new" : path, p -> new ArrayList<>())
              .add((Long) stored.row().get(0));
        }
      }
    }
    ids.values().forEach(Collections::sort);
    return ids;
  }

  private void assertFound(String first, String second, String nulls) throws IOException {
    Map<String, List<Long>> found = found();
    found.remove("new");
    Map<String, String> text = new TreeMap<>();
    found.forEach((partition, ids) -> text.put(partition, ids.toString()));
    assertThat(text).isEqualTo(Map.of(field.first, first, field.second, second, "p=null", nulls));
  }

  @ParameterizedTest
  @CsvSource({
    "IDENTITY, 2, PARQUET, false",
    "IDENTITY, 3, AVRO, true",
    "BINARY, 2, AVRO, true",
    "BUCKET, 2, ORC, true",
    "BUCKET, 3, PARQUET, false",
    "TRUNCATE, 2, AVRO, true",
    "DAY, 2, AVRO, false",
    "DAY, 3, AVRO, true"
  })
  void eachDeleteStaysInItsPartition(
      Field chosen, int version, FileFormat format, boolean removesSchemas) throws IOException {
    given(chosen, version, format);
    t.deleteByEquality(List.of(row(1, 0), row(2, 1), row(3, 2)), "id");
    var fours = t.find(TestTable.idIn(4)).stream().filter(p -> isInNull(p.file())).toList();
    (version == 2 ? t.partitionDelta(fours) : t.positionDelta(fours)).update().commit();
    drop();
    fastAppend(t.row(1L));
    fastAppend(t.row(2L));
    if (removesSchemas) {
      removeSchemasBut();
    }

    assertThat(new ManifestRewrite(target()).run().rewrittenManifests()).isEqualTo(6);
    assertFound("[2, 3, 4]", "[1, 3, 4]", "[1, 2]");

    compactUnchecked(DELETES_ONLY);
    assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    assertFound("[2, 3, 4]", "[1, 3, 4]", "[1, 2]");

    assertThat(DeleteRows.run(target(), "id = 3", false).deletedRows()).isEqualTo(2);
    assertFound("[2, 4]", "[1, 4]", "[1, 2]");

    compactUnchecked(REWRITE_ALL);
    assertFound("[2, 4]", "[1, 4]", "[1, 2]");
    assertThat(t.dataFiles()).hasSize(4);
    assertThat(t.deleteFiles()).isEmpty();
    assertIds(1, 1, 1, 2, 2, 2, 4, 4);
    assertThat(t.table().schemas()).hasSize(removesSchemas ? 1 : 2);
  }

  private static boolean isInNull(DataFile file) {
    return file.partition().get(0, Object.class) == null;
  }

  @ParameterizedTest
  @CsvSource({"IDENTITY, false", "BUCKET, true", "TRUNCATE, true"})
  void onVersion1TheFieldLivesOnAsAVoidOne(Field chosen, boolean removesSchemas)
      throws IOException {
    given(chosen, 1, FileFormat.PARQUET);
    withSource = t.table().schema();
    t.table().updateSpec().removeField("p").commit();
    t.append(List.of(row(5, 0)));
    t.append(List.of(row(6, 1)));
    t.table().updateSchema().deleteColumn("old").commit();
    if (removesSchemas) {
      removeSchemasBut();
    }

    compactUnchecked(REWRITE_ALL);
    new ManifestRewrite(target()).run();

    assertThat(t.dataFiles()).hasSize(4);
    assertFound("[1, 2, 3, 4]", "[1, 2, 3, 4]", "[1, 2, 3, 4]");
    assertThat(found().get("new")).containsExactly(5L, 6L);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void appliesDeletesWhoseKeyIsTheDroppedColumn(int version) throws IOException {
    given(Field.IDENTITY, version, FileFormat.PARQUET);
    t.upsert(List.of(row(1, 0)), "id", "old");
    t.deleteByEquality(List.of(row(2, 1), row(3, 2)), "id", "old");
    drop();

    assertThat(sinter().asked("purge").run().problem()).isNull();

    assertThat(t.deleteFiles()).isEmpty();
    assertFound("[1, 2, 3, 4]", "[1, 3, 4]", "[1, 2, 4]");
  }

  @Test
  void aKeyThatNoSchemaHasStopsOnlyItsPartition() throws IOException {
    given(Field.IDENTITY, 2, FileFormat.PARQUET);
    t.deleteByEquality(List.of(row(2, 1)), "id", "old");
    drop();
    removeSchemasBut();

    Problem problem = sinter(REWRITE_ALL).run().problem();

    assertThat(problem.code()).isEqualTo(Code.UNSUPPORTED_FILE);
    assertThat(problem.message()).contains("field 2, which is in none of the schemas");
    assertThat(t.dataFiles()).hasSize(4);
    assertFound("[1, 2, 3, 4]", "[1, 3, 4]", "[1, 2, 3, 4]");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSourceThatWasPromotedKeepsItsWiderType(boolean removesThatSchema) throws IOException {
    given(Field.INTEGER, 2, FileFormat.AVRO);
    t.table().updateSchema().updateColumn("old", Types.LongType.get()).commit();
    t.append(List.of(t.row(5L, 5_000_000_000L)));
    t.deleteByEquality(List.of(t.row(1L, 7L)), "id");
    drop();
    if (removesThatSchema) {
      removeSchemasBut(0);
    }

    compactUnchecked(REWRITE_ALL);

    assertThat(found())
        .hasToString("{p=5000000000=[5], p=7=[2, 3, 4], p=8=[1, 2, 3, 4], p=null=[1, 2, 3, 4]}");
  }

  @Test
  void aNewColumnOfTheSameNameHasNothingToDoWithThePartitions() throws IOException {
    given(Field.IDENTITY, 2, FileFormat.PARQUET);
    drop();
    t.table().updateSchema().addColumn("old", Types.StringType.get()).commit();
    fastAppend(t.row(5L, "a"), t.row(6L, "b"));

    assertThat(DeleteRows.run(target(), "old = 'a'", false).deletedRows()).isOne();
    compactUnchecked(REWRITE_ALL);

    assertFound("[1, 2, 3, 4]", "[1, 2, 3, 4]", "[1, 2, 3, 4]");
    assertThat(t.head().rows().stream().filter(row -> row.get(1) != null))
        .containsExactly(List.of(6L, "b"));
    assertThat(sinter().asked("purge where old = 'a'").run().problem().message())
        .contains("no partition field can answer the condition on column 'old'");
  }

  @Test
  void aPredicateSelectsByTheFieldsThatStillHaveASource() {
    given(avro(2).partitioned(spec -> spec.identity("region").identity("value")), 2);
    t.append(t.rows(2, 4, "first"));
    t.table().updateSpec().removeField("region").removeField("value").commit();
    t.table().updateSchema().deleteColumn("value").commit();

    assertThat(sinter().asked("optimize where region = 'eu'").run().problem()).isNull();

    assertThat(t.dataFiles())
        .extracting(file -> file.partition().get(0, Object.class) + " " + file.recordCount())
        .containsExactlyInAnyOrder("eu 2", "us 1", "us 1");
  }

  @Test
  void plansAgainIfTheSourceIsDroppedMeanwhile() {
    given(Field.IDENTITY, 2, FileFormat.AVRO);
    Compactor.Work work = sinter(REWRITE_ALL).start();
    drop();

    assertPlansAgain(work, "the type of a partition field changed");
  }

  @Test
  void commitsBesideAnotherWriter() throws IOException {
    given(Field.BUCKET, 2, FileFormat.AVRO);
    new ManifestRewrite(target()).run();
    drop();
    Compactor sinter = sinter(REWRITE_ALL);
    Compactor.Work work = sinter.start();
    sinter.beforeNextCommit(() -> t.deleteByEquality(List.of(t.row(2L)), "id"));

    assertThat(work.commit().problem()).isNull();

    assertThat(t.dataFiles()).hasSize(3);
    assertFound("[1, 3, 4]", "[1, 3, 4]", "[1, 3, 4]");
    assertThat(work.leftovers()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"2, main", "3, main", "3, audit"})
  void otherWritersFindNoManifestsOfTheOldSpecToMerge(int version, String branch) {
    given(avro(version).partitioned(spec -> spec.identity("region").identity("value")), 4);
    t.append(t.rows(4, 8, "first"));
    t.deleteByPosition(TestTable.idIn(0, 1));
    t.table().updateSpec().removeField("value").commit();
    // Before the drop, any write merges the old spec's manifests into one.
    t.append(t.rows(8, 9, "first"));
    t.table().updateSchema().deleteColumn("value").commit();
    t.table().manageSnapshots().createBranch("audit").commit();
    long start = t.snapshot().snapshotId();
    t = t.onBranch(branch);
    List<List<Object>> before = rows();

    Compactor sinter = sinter("branch=" + branch).asked("optimize where region = 'eu'");
    assertThat(sinter.run().commits()).isOne();

    assertThat(rows()).isEqualTo(before);
    assertThat(sinter.leftovers()).isEmpty();
    assertThat(t.table().snapshot(branch.equals("main") ? "audit" : "main").snapshotId())
        .isEqualTo(start);
    t.append(List.of(t.row(9L, "us")));
    t.upsert(List.of(t.row(10L, "eu")));
    assertIds(2, 3, 4, 5, 6, 7, 8, 9, 10);
  }

  @Test
  void otherWritersFindNoManifestsOfTheOldSpecAfterADelete() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 6);
    t.deleteByPosition(TestTable.idIn(0));
    t.table().updateSpec().removeField("region").commit();
    t.table().updateSchema().deleteColumn("region").commit();

    DeleteRows.run(target(), "id = 1", false);

    t.upsert(List.of(t.row(6L)));
    assertIds(2, 3, 4, 5, 6);
  }

  @Test
  void repairsAndNamesThePartition() throws IOException {
    given(Field.DAY, 2, FileFormat.AVRO);
    Files.delete(Path.of(t.append(inEachPartition(5)).get(0).location()));
    drop();

    Fsck.Result result = Fsck.run(target(), new Fsck.Options(true, List.of(), false, false));

    assertThat(result.findings())
        .extracting(FileFinding::partition)
        .containsExactly("p=2030-01-30");
    assertFound("[1, 2, 3, 4]", "[1, 2, 3, 4, 5]", "[1, 2, 3, 4, 5]");
  }
}
