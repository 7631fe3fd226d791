package io.sinter.guarantees;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.testing.Compactor;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.delete.DeleteRows;
import io.sinter.upkeep.fsck.Fsck;
import io.sinter.upkeep.manifests.ManifestRewrite;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.avro.AvroIterable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After each commit, a query for each partition value still finds exactly its rows. */
class BinaryPartitionsTest extends Scenario {
  /** Five keys, the last one null. In no order, so that a bound in a reused buffer goes wrong. */
  enum Keys {
    BINARY(Types.BinaryType.get(), BinaryPartitionsTest::buffer, "f00d77", "", "0a0b", "7c"),
    TRUNCATED(Types.BinaryType.get(), BinaryPartitionsTest::buffer, "f00d77", "", "0a0b0c", "7c"),
    FIXED(Types.FixedType.ofLength(2), HexFormat.of()::parseHex, "f00d", "0000", "fbff", "7c01"),
    UUID(
        Types.UUIDType.get(),
        java.util.UUID::fromString,
        "f0000000-0000-4000-8000-000000000000",
        "00000000-0000-0000-0000-000000000000",
        "0a000000-0000-4000-8000-000000000000",
        "7c000000-0000-4000-8000-000000000000");

    private final Type type;
    private final Function<String, Object> parse;
    private final List<String> texts;

    Keys(Type type, Function<String, Object> parse, String... texts) {
      this.type = type;
      this.parse = parse;
      this.texts = List.of(texts);
    }

    Object value(int index) {
      return index == 4 ? null : parse.apply(texts.get(index));
    }

    String sql(int index) {
      return (this == UUID ? "'" : "X'") + texts.get(index) + "'";
    }
  }

  private Keys keys;

  private static ByteBuffer buffer(String hex) {
    return ByteBuffer.wrap(HexFormat.of().parseHex(hex));
  }

  /** Two commits of five files each. A row's key is given by the last digit of its id. */
  private void given(Keys chosen, int version, FileFormat format) {
    keys = chosen;
    UnaryOperator<PartitionSpec.Builder> partitioning =
        spec -> keys == Keys.TRUNCATED ? spec.truncate("key", 2) : spec.identity("key");
    t =
        TestTable.builder()
            .version(version)
            .format(format)
            .schema(
                new Schema(required(1, "id", Types.LongType.get()), optional(2, "key", keys.type)))
            .partitioned(partitioning)
            .at(dir);
    t.append(rows(0, 1, 2, 3, 4, 10, 11, 12, 13, 14));
    t.append(rows(20, 21, 22, 23, 24));
  }

  private List<Record> rows(int... ids) {
    return IntStream.of(ids).mapToObj(id -> t.row((long) id, keys.value(id % 10))).toList();
  }

  /** For each key in turn, the ids in the files that a query for it plans, less their deletes. */
  private String found() throws IOException {
    List<List<Long>> all = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Object key = keys.value(i);
      Expression filter = key == null ? Expressions.isNull("key") : Expressions.equal("key", key);
      List<Long> ids = new ArrayList<>();
      try (var tasks = t.table().newScan().filter(filter).ignoreResiduals().planFiles()) {
        for (FileScanTask task : tasks) {
          t.head().stored(task, false).forEach(stored -> ids.add((Long) stored.row().get(0)));
        }
      }
      all.add(ids.stream().sorted().toList());
    }
    return all.toString();
  }

  @ParameterizedTest
  @CsvSource({
    "BINARY, 1, PARQUET",
    "TRUNCATED, 1, AVRO",
    "FIXED, 1, PARQUET",
    "FIXED, 2, ORC",
    "BINARY, 2, ORC",
    "UUID, 1, AVRO"
  })
  void compactsOnePartitionAndThenTheRest(Keys chosen, int version, FileFormat format)
      throws IOException {
    given(chosen, version, format);
    String all = "[[0, 10, 20], [1, 11, 21], [2, 12, 22], [3, 13, 23], [4, 14, 24]]";

    assertThat(sinter().asked("optimize where key = " + keys.sql(2)).run().problem()).isNull();
    assertThat(t.dataFiles()).hasSize(9);
    assertThat(found()).isEqualTo(all);

    assertThat(new ManifestRewrite(target()).run().addedManifests()).isOne();
    assertThat(found()).isEqualTo(all);

    assertThat(sinter().asked("optimize").run().problem()).isNull();
    assertThat(t.dataFiles()).hasSize(5);
    assertThat(found()).isEqualTo(all);
  }

  @ParameterizedTest
  @CsvSource({
    "BINARY, 2, AVRO",
    "BINARY, 3, PARQUET",
    "TRUNCATED, 2, PARQUET",
    "FIXED, 2, AVRO",
    "FIXED, 3, PARQUET",
    "UUID, 2, PARQUET",
    "UUID, 3, AVRO"
  })
  void deletesOfOtherPartitionsStillApply(Keys chosen, int version, FileFormat format)
      throws IOException {
    given(chosen, version, format);
    t.deleteByPosition(TestTable.idIn(0, 1, 2, 3, 4));
    t.deleteByEquality(rows(20, 21, 22, 23, 24), "id");
    t.append(rows(30, 31, 32, 33, 34));

    assertThat(sinter().asked("purge where key = " + keys.sql(2)).run().problem()).isNull();
    assertThat(t.deleteFiles()).hasSize(8);
    assertThat(found()).isEqualTo("[[10, 30], [11, 31], [12, 32], [13, 33], [14, 34]]");

    DeleteRows.run(target(), "key = " + keys.sql(3) + " OR id = 10", false);
    assertThat(found()).isEqualTo("[[30], [11, 31], [12, 32], [], [14, 34]]");

    compact(DELETES_ONLY);
    assertThat(found()).isEqualTo("[[30], [11, 31], [12, 32], [], [14, 34]]");

    compact(REWRITE_ALL);
    assertThat(t.deleteFiles()).isEmpty();
    assertThat(found()).isEqualTo("[[30], [11, 31], [12, 32], [], [14, 34]]");
  }

  @Test
  void keepsTheBoundsOfAFieldThatWasRemoved() throws IOException {
    given(Keys.BINARY, 2, FileFormat.AVRO);
    t.table().updateSpec().removeField("key").commit();

    DeleteRows.run(target(), "key = X''", false);
    assertThat(found()).isEqualTo("[[0, 10, 20], [], [2, 12, 22], [3, 13, 23], [4, 14, 24]]");

    compact(REWRITE_ALL);
    assertThat(found()).isEqualTo("[[0, 10, 20], [], [2, 12, 22], [3, 13, 23], [4, 14, 24]]");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void carriesDeletesOverOnASecondAttempt(int version) throws IOException {
    given(Keys.BINARY, version, FileFormat.AVRO);
    Compactor sinter = sinter().asked("optimize where key = X'0a0b'");
    Compactor.Work work = sinter.start();
    t.deleteByPosition(TestTable.idIn(2));
    sinter.beforeNextCommit(() -> t.append(rows(30)));

    assertThat(work.commit().commits()).isOne();

    assertThat(found())
        .isEqualTo("[[0, 10, 20, 30], [1, 11, 21], [12, 22], [3, 13, 23], [4, 14, 24]]");
    assertThat(work.leftovers()).isEmpty();
  }

  @Test
  void aWriterStillNoticesThatItsFileWasRewritten() {
    given(Keys.BINARY, 2, FileFormat.AVRO);
    RowDelta late =
        t.positionDelta(t.find(TestTable.idIn(0)))
            .update()
            .conflictDetectionFilter(Expressions.equal("key", buffer("f00d77")));

    assertThat(sinter().asked("optimize where key = X'f00d77'").run().commits()).isOne();

    assertThatThrownBy(late::commit).hasMessageContaining("missing data files");
  }

  @ParameterizedTest
  @EnumSource(names = {"BINARY", "FIXED"})
  void aRepairHidesNoSoundFile(Keys chosen) throws IOException {
    given(chosen, 2, FileFormat.AVRO);
    Files.delete(Path.of(t.find(TestTable.idIn(23)).get(0).path()));

    assertThat(Fsck.run(target(), new Fsck.Options(true, List.of(), false, false)).remaining())
        .isEmpty();

    assertThat(found()).isEqualTo("[[0, 10, 20], [1, 11, 21], [2, 12, 22], [3, 13], [4, 14, 24]]");
  }

  @Test
  void listsUuidBoundsOnlyWhereEveryLibraryOrdersThemAlike() {
    given(Keys.UUID, 2, FileFormat.AVRO);
    new ManifestRewrite(target()).run();
    assertThat(onlyManifest().partitions()).isNull();

    DeleteRows.run(target(), "key = " + keys.sql(0), false);
    new ManifestRewrite(target()).run();

    assertThat(onlyManifest().partitions().get(0).lowerBound()).isEqualTo(buffer("00".repeat(16)));
    assertThat(onlyManifest().partitions().get(0).upperBound())
        .isEqualTo(buffer("7c000000000040008000000000000000"));
  }

  private ManifestFile onlyManifest() {
    List<ManifestFile> manifests = t.snapshot().allManifests(t.table().io());
    assertThat(manifests).hasSize(1);
    return manifests.get(0);
  }

  @Test
  void cachedEntriesKeepTheirOwnValues() {
    given(Keys.FIXED, 2, FileFormat.AVRO);
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
    for (DataFile file : manifests.read(t.view(), t.snapshot()).data()) {
      Partition.of(file).values().forEach(value -> ((ByteBuffer) value).get());
    }

    assertThat(manifests.read(t.view(), t.snapshot()).data().subList(0, 5))
        .extracting(file -> Partition.of(file).values())
        .containsExactly(
            List.of(buffer("f00d")),
            List.of(buffer("0000")),
            List.of(buffer("fbff")),
            List.of(buffer("7c01")),
            List.of());
  }

  @Test
  @NeedsGuards("partition-bounds")
  void refusesASnapshotWhoseBoundsHideAFile() throws IOException {
    given(Keys.BINARY, 2, FileFormat.AVRO);
    List<DataFile> files = t.files().data(rows(30, 33));
    var writer =
        ManifestFiles.write(
            2, t.table().spec(), t.table().io().newOutputFile(dir + "/m.avro"), null);
    try (writer) {
      writer.addAll(files);
    }
    ManifestFile manifest = writer.toManifestFile();
    ((StructLike) manifest.partitions().get(0)).set(3, buffer("f00d"));
    Snapshot staged = t.table().newFastAppend().appendManifest(manifest).apply();

    assertThatThrownBy(
            () ->
                new SnapshotDiff(
                    t.view(), t.snapshot(), staged, new ManifestCache(IoParallelism.NONE)))
        .hasMessage(
            "Refused to commit a snapshot that would list %s outside the partition bounds of its manifest",
            files.get(0).location());
  }

  /** Iceberg fails on the first value, and reads the second as one byte, 0d, without complaint. */
  @ParameterizedTest
  @ValueSource(strings = {"f00d", "020d"})
  void refusesFixedValuesThatIcebergWouldMisread(String hex) throws IOException {
    Schema schema = new Schema(optional(1, "key", Types.FixedType.ofLength(2)));
    t = avro(2).schema(schema).partitioned(spec -> spec.identity("key")).at(dir);
    t.append(List.of(t.row((Object) HexFormat.of().parseHex(hex))));
    rewriteByAvrosRules(onlyManifest().path());
    Set<String> before = t.filesOnDisk();

    Problem problem = sinter(REWRITE_ALL).run().problem();

    assertThat(problem.code()).isEqualTo(Code.UNSUPPORTED_TABLE);
    assertThat(problem.message()).contains("fixed partition field key", "engine that wrote it");
    assertThatThrownBy(() -> DeleteRows.run(target(), "true", false)).hasMessage(problem.message());
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }

  private void rewriteByAvrosRules(String manifest) throws IOException {
    FileIO io = t.table().io();
    Map<String, String> header;
    try (AvroIterable<?> file =
        Avro.read(io.newInputFile(manifest)).project(new Schema()).build()) {
      header = new HashMap<>(file.getMetadata());
    }
    header.keySet().removeIf(key -> key.startsWith("avro."));
    Schema schema = SchemaParser.fromJson(header.get("iceberg.schema"));
    Record entry;
    try (CloseableIterable<Record> entries =
        InternalData.read(FileFormat.AVRO, io.newInputFile(manifest)).project(schema).build()) {
      entry = entries.iterator().next();
    }
    Record partition = (Record) ((Record) entry.getField("data_file")).getField("partition");
    partition.set(0, ByteBuffers.toByteArray(partition.get(0, ByteBuffer.class)));
    try (FileAppender<Record> out =
        Avro.write(io.newOutputFile(manifest))
            .schema(schema)
            .named("manifest_entry")
            .meta(header)
            .createWriterFunc(DataWriter::create)
            .overwrite()
            .build()) {
      out.add(entry);
    }
  }
}
