package io.sinter.rewrite;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableView;
import io.sinter.disk.KeyCache;
import io.sinter.disk.KeySpace;
import io.sinter.error.SinterException.Code;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.testing.HookedIO;
import io.sinter.testing.SingleTask;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import io.sinter.verify.Gate;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever befalls the key cache or a spill, the task scans or the gate rejects. */
class CachedConversionTest {
  private static final int ROWS = 600;

  @TempDir Path dir;
  @TempDir Path disk;
  private TestTable t;
  private KeyCache cache;

  @BeforeEach
  void open() {
    cache = new KeyCache(disk, 64 << 20, InstantSource.system());
  }

  @AfterEach
  void close() {
    cache.close();
  }

  private void givenTwoFiles() {
    t = TestTable.builder().format(FileFormat.AVRO).at(dir);
    t.commit(
        List.of(
            t.files().data(t.rows(0, ROWS / 2, "a")).get(0),
            t.files().data(t.rows(ROWS / 2, ROWS, "a")).get(0)),
        List.of());
  }

  /** Deletes every third id from this one, so that a lookup meets each block. */
  private void deleteAThird(long first) {
    t.deleteByEquality(LongStream.iterate(first, id -> id < ROWS, id -> id + 3).toArray());
  }

  private void assertAThirdIsLeft() {
    assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    assertThat(t.head().ids())
        .isEqualTo(LongStream.iterate(2, id -> id < ROWS, id -> id + 3).boxed().toList());
  }

  private List<File> indexFiles() {
    return FileUtils.listFiles(disk.toFile(), null, true).stream()
        .filter(file -> file.getName().startsWith("keys-"))
        .toList();
  }

  @ParameterizedTest(name = "seed {0}")
  @ValueSource(longs = 1)
  void upsertsAreConvertedWithoutReadingTheOldData(long seed) {
    Random random = new Random(seed);
    t = TestTable.builder().format(FileFormat.AVRO).at(dir);
    List<DataFile> old = t.append(t.rows(0, 3000, "first"));
    Map<Long, String> model = new TreeMap<>();
    LongStream.range(0, 3000).forEach(id -> model.put(id, "first"));

    for (int round = 0; round < 8; round++) {
      List<Record> rows = new ArrayList<>();
      for (long id : random.longs(0, 3100).distinct().limit(round % 3 == 0 ? 90 : 60).toArray()) {
        rows.addAll(t.rows(id, id + 1, "round " + round));
        model.put(id, "round " + round);
      }
      t.upsert(rows, "id", "region");
      SingleTask task = SingleTask.convert(t, cache);
      assertThat(task.reads(old)).isEqualTo(round == 0 ? 2 : 0);
      if (round % 4 == 3) {
        task.commit();
      }
    }

    assertThat(t.deleteFiles(FileContent.EQUALITY_DELETES)).isEmpty();
    assertThat(t.head().rows().stream().map(row -> Map.entry(row.get(0), row.get(2))))
        .containsExactlyInAnyOrderElementsOf(
            model.entrySet().stream()
                .map(e -> Map.<Object, Object>entry(e.getKey(), e.getValue()))
                .toList());
    assertThat(indexFiles()).as("a large and a merged index on each side").hasSize(4);

    t.deleteByEquality(t.rows(0, 5, ""), "id", "region");
    new SingleTask(t, TaskKind.REWRITE, cache, (access, location) -> {}).commit();
    assertThat(t.head().rows()).hasSize(model.size() - 5);
    assertThat(indexFiles()).isEmpty();
  }

  @Test
  void findsEveryRowOfAKeyThatFillsManyBlocks() {
    givenTwoFiles();
    t.deleteByEquality(List.of(t.row(0L, "none")), "region");
    SingleTask.convert(t, cache).commit();
    t.deleteByEquality(List.of(t.row(0L, "us")), "region");

    SingleTask task = SingleTask.convert(t, cache).commit();

    assertThat(task.reads(t.dataFiles())).isZero();
    assertThat(t.head().ids()).hasSize(ROWS / 2).allMatch(id -> id % 2 == 0);
  }

  enum Damage {
    LOST,
    DIRECTORY_LOST,
    CUT_SHORT,
    BIT_FLIPPED,
    SWAPPED
  }

  @Test
  void aDamagedCacheIsScannedPastAndFilledAgain() throws IOException {
    givenTwoFiles();
    deleteAThird(0);
    SingleTask.convert(t, cache);
    deleteAThird(1);
    List<DataFile> data = t.dataFiles();

    for (Damage damage : Damage.values()) {
      damageBothIndexes(damage);
      SingleTask task = SingleTask.convert(t, cache);
      assertThat(task.reads(data)).as("reads once %s", damage).isEqualTo(4);
      assertThat(task.deadRows()).as("dead rows once %s", damage).isEqualTo(2 * ROWS / 3);
    }

    assertThat(SingleTask.convert(t, cache).commit().reads(data)).isZero();
    assertAThirdIsLeft();
  }

  private void damageBothIndexes(Damage damage) throws IOException {
    List<File> indexes = indexFiles();
    assertThat(indexes).hasSize(2);
    List<byte[]> sound =
        List.of(
            Files.readAllBytes(indexes.get(0).toPath()),
            Files.readAllBytes(indexes.get(1).toPath()));
    for (int i = 0; i < 2; i++) {
      Path file = indexes.get(i).toPath();
      byte[] bytes = sound.get(i);
      switch (damage) {
        case LOST -> Files.delete(file);
        case DIRECTORY_LOST -> FileUtils.cleanDirectory(disk.toFile());
        case CUT_SHORT -> Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        case SWAPPED -> Files.write(file, sound.get(1 - i));
        case BIT_FLIPPED -> {
          bytes[bytes.length / 2] ^= 1;
          Files.write(file, bytes);
        }
      }
    }
  }

  /** One side fills its index while the store answers with each data file in place of the other. */
  @ParameterizedTest
  @ValueSource(strings = {"resolver", "gate"})
  void aCacheThatWasFilledWronglyIsRejectedOnceAndDropped(String side) {
    givenTwoFiles();
    t.deleteByEquality(0);
    List<String> data = t.dataFiles().stream().map(DataFile::location).toList();
    HookedIO.Hook swapping =
        new HookedIO.Hook() {
          @Override
          public void before(HookedIO.Access access, String location) {}

          @Override
          public String redirect(String location) {
            return data.contains(location) ? data.get(1 - data.indexOf(location)) : location;
          }
        };
    TableView honest = t.view();
    TableView lying = honest.with(new HookedIO(honest.io(), swapping));
    ManifestCache manifests = new ManifestCache(IoParallelism.NONE);
    LiveFiles files = LiveFiles.at(honest, t.snapshot(), manifests);
    Task task = Tasks.forAllFiles(t, TaskKind.CONVERT, null);
    KeySpace keys = new KeySpace(1 << 20, cache, true);
    Candidate candidate = Rewriter.run(side.equals("resolver") ? lying : honest, files, task, keys);
    assertThatThrownBy(
            () ->
                Gate.check(
                    side.equals("gate") ? lying : honest,
                    manifests.read(honest, t.snapshot()),
                    task,
                    candidate,
                    keys))
        .hasMessageContaining("would come back");
    t.deleteByEquality(1, 2);

    SingleTask rejected = SingleTask.convert(t, cache);

    assertThat(rejected.reads(t.dataFiles())).isZero();
    assertThat(rejected.result().problem().code()).isEqualTo(Code.GATE_REJECTED);
    assertThat(SingleTask.convert(t, cache).commit().reads(t.dataFiles())).isEqualTo(4);
    assertThat(t.head().ids()).isEqualTo(LongStream.range(3, ROWS).boxed().toList());
  }

  @Test
  void aCacheWithoutRoomLeavesTheTaskToScan() {
    givenTwoFiles();
    cache = new KeyCache(disk, 1000, InstantSource.system());
    for (int first = 0; first < 2; first++) {
      deleteAThird(first);
      assertThat(SingleTask.convert(t, cache).commit().reads(t.dataFiles())).isEqualTo(4);
    }

    assertAThirdIsLeft();
    assertThat(disk).isEmptyDirectory();
  }

  /** With the least memory the deleted keys spill, with more only the cache's, and then none. */
  @ParameterizedTest
  @CsvSource({"4kb,true", "48kb,false", "1mb,false"})
  void aDiskThatFailsDuringTheTaskLeavesItToScan(String memory, boolean inPasses) {
    givenTwoFiles();
    t.table().updateProperties().set("sinter.key-memory", memory).commit();
    deleteAThird(0);
    deleteAThird(1);
    List<DataFile> data = t.dataFiles();

    SingleTask task =
        new SingleTask(
            t,
            TaskKind.CONVERT,
            cache,
            (access, location) -> {
              if (location.equals(data.get(0).location())) {
                FileUtils.deleteQuietly(disk.toFile());
              }
            });

    assertThat(task.commit().reads(data) > 4).isEqualTo(inPasses);
    assertAThirdIsLeft();
  }

  @Test
  void keysThatSpillAreReadOnceAndKeepTheirSequenceNumbers() {
    givenTwoFiles();
    t.table().updateProperties().set("sinter.key-memory", "4kb").commit();
    deleteAThird(0);
    t.upsert(t.rows(0, ROWS, "b"));
    deleteAThird(1);
    t.deleteByEquality(
        t.rows(0, 300, "").stream().map(row -> t.row(3 * (Long) row.get(0))).toList(), "id");
    t.append(t.rows(1, 2, "newer than its delete"));
    t.deleteByEquality(ROWS);

    SingleTask task = SingleTask.convert(t, cache);

    assertThat(task.reads(t.dataFiles())).isEqualTo(2L * t.dataFiles().size());
    assertThat(task.reads(t.deleteFiles())).isEqualTo(2L * t.deleteFiles().size());
    task.commit();
    assertThat(t.head().ids()).hasSize(ROWS / 3 + 1).allMatch(id -> id == 1 || id % 3 == 2);
    assertThat(disk).isEmptyDirectory();
  }

  @Test
  void aChangeOfTheKeysTypeOrColumnsIsAMiss() {
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "region", Types.StringType.get()));
    t = TestTable.builder().format(FileFormat.AVRO).schema(schema).at(dir);
    List<DataFile> data =
        t.append(List.of(t.row(1, "a"), t.row(2, "b"), t.row(3, "c"), t.row(4, "d")));
    t.deleteByEquality(List.of(t.row(1)), "id");
    SingleTask.convert(t, cache).commit();

    // An optional column's keys have other bytes than a required one's.
    t.table()
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .makeColumnOptional("id")
        .commit();
    t.deleteByEquality(List.of(t.row(2L)), "id");
    assertThat(SingleTask.convert(t, cache).commit().reads(data)).isEqualTo(2);
    t.deleteByEquality(List.of(t.row(0L, "c")), "region");
    assertThat(SingleTask.convert(t, cache).commit().reads(data)).isEqualTo(2);

    assertThat(t.head().ids()).containsExactly(4L);
  }

  @Test
  void anotherFileAtTheSameLocationIsAMiss() throws IOException {
    t =
        TestTable.builder()
            .format(FileFormat.AVRO)
            .property("write.avro.compression-codec", "uncompressed")
            .at(dir);
    DataFile first = t.append(List.of(t.row(1L), t.row(2L))).get(0);
    t.deleteByEquality(3);
    SingleTask.convert(t, cache).commit();
    t.table().newDelete().deleteFile(first).commit();
    DataFile second = t.files().data(List.of(t.row(2L), t.row(1L))).get(0);
    try (var in = t.table().io().newInputFile(second.location()).newStream();
        var out = t.table().io().newOutputFile(first.location()).createOrOverwrite()) {
      assertThat(in.transferTo(out)).isEqualTo(first.fileSizeInBytes());
    }
    t.commit(List.of(first), List.of());
    t.deleteByEquality(1);

    SingleTask.convert(t, cache).commit();

    assertThat(t.head().ids()).containsExactly(2L);
  }
}
