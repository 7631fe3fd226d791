package io.sinter.verify;

import static io.sinter.testing.TestTable.idIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.error.SinterException;
import io.sinter.format.OutputFiles;
import io.sinter.format.deletes.DeleteWriter;
import io.sinter.io.IoParallelism;
import io.sinter.rewrite.Rewriter;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.ManifestCache;
import io.sinter.task.Candidate;
import io.sinter.task.PositionBitmaps;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.VerifiedCandidate;
import io.sinter.testing.Tasks;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.roaringbitmap.RoaringBitmap;

/** Hands the gate candidates that are wrong in one way each. */
class GateTest {
  private static final long MEMORY = 1 << 20;

  @TempDir Path dir;
  private TestTable t;

  @ParameterizedTest
  @CsvSource({
    "REWRITE,2,PARQUET,5", "REWRITE,2,AVRO,5", "REWRITE,3,PARQUET,4",
    "CONVERT,2,PARQUET,5", "CONVERT,3,AVRO,4", "MERGE,2,AVRO,3",
    "MERGE,3,AVRO,2"
  })
  void rejectsACandidateThatOmitsAnyOneDelete(
      TaskKind kind, int version, FileFormat format, int deletesOfKind) {
    t = TestTable.builder().format(format).at(dir);
    t.append(t.rows(0, 10, "a"));
    t.append(t.rows(10, 20, "a"));
    t.deleteByPositionPerPartition(idIn(1, 11));
    t.table().updateProperties().set("format-version", String.valueOf(version)).commit();
    t.deleteByPosition(idIn(2));
    if (version == 2) {
      t.deleteByPosition(idIn(3));
    }
    t.deleteByEquality(4);
    t.deleteByEquality(14);
    ManifestCache.Entries all = entries();
    List<DeleteFile> covered =
        all.deletes().stream()
            .filter(file -> kind != TaskKind.MERGE || !LiveFiles.isEquality(file))
            .toList();
    assertThat(covered).hasSize(deletesOfKind);
    assertThat(check(kind, candidate(kind, all.deletes())).deadRows()).isEqualTo(deletesOfKind + 1);

    for (DeleteFile omitted : covered) {
      List<DeleteFile> others = new ArrayList<>(all.deletes());
      others.remove(omitted);
      Candidate candidate = candidate(kind, others);

      assertRejected(
          () -> check(kind, candidate),
          kind == TaskKind.REWRITE ? "live rows, but the outputs have" : "would come back");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO", "ORC"})
  void rejectsOutputsThatDifferInAnyWay(FileFormat format) {
    t = TestTable.builder().format(format).at(dir);
    Record first = t.row(1L, "ab", "c");
    Record second = t.row(2L, null, "d");
    t.append(List.of(first, second));
    assertThat(check(TaskKind.REWRITE, holding(first, second)).liveRows()).isEqualTo(2);

    Map.of(
            "a wrong value", holding(first, t.row(2L, null, "e")),
            "swapped rows", holding(second, first),
            "swapped columns", holding(t.row(1L, "c", "ab"), second),
            "a value in the wrong row", holding(t.row(1L, "ab", "d"), t.row(2L, null, "c")),
            "a byte in the wrong column", holding(t.row(1L, "a", "bc"), second),
            "an empty string for a null", holding(first, t.row(2L, "", "d")),
            "one row twice", holding(first, first))
        .forEach(
            (fault, candidate) ->
                assertThatThrownBy(() -> check(TaskKind.REWRITE, candidate), fault)
                    .hasMessageContaining("the live rows have digest"));
    assertRejected(
        () -> check(TaskKind.REWRITE, holding(first)), "2 live rows, but the outputs have 1");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "AVRO"})
  void rejectsOutputsThatLoseLineage(FileFormat format) {
    t = TestTable.builder().version(3).format(format).at(dir);
    t.append(t.rows(0, 1, "a"));
    assertThat(check(TaskKind.REWRITE, holding(withLineage(0L, 1L))).liveRows()).isEqualTo(1);

    Stream.of(withLineage(1L, 1L), withLineage(0L, 2L), t.row(0L, "eu", "a"))
        .forEach(row -> assertRejected(() -> check(TaskKind.REWRITE, holding(row)), "digest"));
  }

  @Test
  void rejectsAnOutputWhoseLengthIsMisstated() {
    t = TestTable.builder().at(dir);
    t.append(t.rows(0, 1, "a"));
    Candidate good = holding(t.row(0L, "eu", "a"));
    DataFile file = good.data().get(0);
    DataFile shorter =
        DataFiles.builder(t.table().spec()).copy(file).withFileSizeInBytes(9).build();

    assertRejected(
        () -> check(TaskKind.REWRITE, Candidate.ofData(0, List.of(shorter), good.dropped())),
        "bytes, not 9");
  }

  @Test
  void rejectsTheWrongOneOfTwoEqualRowsBeingDropped() {
    t = TestTable.builder().at(dir);
    Record twin = t.row(0L, "eu", "a");
    t.upsert(List.of(twin, twin));
    Candidate wrong =
        Candidate.ofData(
            0,
            t.files().data(List.of(twin)),
            PositionBitmaps.of(List.of(RoaringBitmap.bitmapOf(1)), null));

    assertRejected(() -> check(TaskKind.REWRITE, wrong), "1 live rows would be lost");
  }

  @ParameterizedTest
  @CsvSource({"2", "3"})
  void rejectsARebaseThatOmitsOrMisplacesADelete(int version) {
    t = TestTable.builder().version(version).format(FileFormat.AVRO).at(dir);
    t.append(t.rows(0, 5, "a"));
    t.append(t.rows(5, 10, "a"));
    t.deleteByPosition(idIn(1));
    Candidate rewrite = candidate(TaskKind.REWRITE, entries().deletes());
    t.deleteByPosition(idIn(3, 7));

    checkRebase(rewrite, 2, 6);
    assertRejected(() -> checkRebase(rewrite, 2), "1 deleted rows");
    assertRejected(() -> checkRebase(rewrite), "1 deleted rows");
    assertRejected(() -> checkRebase(rewrite, 3, 7), "1 live rows would be lost");
    assertRejected(() -> checkRebase(rewrite, 2, 6, 8), "1 live rows would be lost");
    assertRejected(() -> checkRebase(rewrite, 2, 6, 9), "runs past its file");
  }

  @Test
  void rejectsAUnionThatOmitsEitherSideOrAddsARow() {
    t = TestTable.builder().version(3).format(FileFormat.AVRO).at(dir);
    DataFile file = t.append(t.rows(0, 5, "a")).get(0);
    t.deleteByPosition(idIn(1));
    Consumer<RoaringBitmap> check =
        union ->
            new RebaseGate(t.view())
                .checkUnion(
                    entries(),
                    file.location(),
                    List.of(writer().write(file, RoaringBitmap.bitmapOf(2))),
                    writer().write(file, union));

    check.accept(RoaringBitmap.bitmapOf(1, 2));
    assertRejected(() -> check.accept(RoaringBitmap.bitmapOf(1)), "1 deleted rows");
    assertRejected(() -> check.accept(RoaringBitmap.bitmapOf(2)), "1 deleted rows");
    assertRejected(() -> check.accept(RoaringBitmap.bitmapOf(1, 2, 3)), "1 live rows");
  }

  @Test
  void rejectsACopyWithOtherBytesOrKeys() {
    t = TestTable.builder().format(FileFormat.AVRO).at(dir);
    DeleteFile original = t.deleteByEquality(1).get(0);
    DeleteFile otherBytes = t.deleteByEquality(2).get(0);
    DeleteFile copy = writer().copy(original);
    DeleteFile otherKeys =
        FileMetadata.deleteFileBuilder(t.table().spec()).copy(copy).ofEqualityDeletes(2).build();
    RebaseGate gate = new RebaseGate(t.view());

    gate.checkCopy(original, copy);
    assertRejected(() -> gate.checkCopy(original, otherBytes), "is not a copy");
    assertRejected(() -> gate.checkCopy(original, otherKeys), "is not a copy");
  }

  private DeleteWriter writer() {
    return new DeleteWriter(new OutputFiles(t.view(), "plan"));
  }

  private void checkRebase(Candidate rewrite, int... positions) {
    List<DeleteFile> remapped =
        positions.length == 0
            ? List.of()
            : List.of(writer().write(rewrite.data().get(0), RoaringBitmap.bitmapOf(positions)));
    new RebaseGate(t.view())
        .checkRemapped(
            entries(), inputs(), rewrite.dropped().read(t.view().io()), rewrite, remapped);
  }

  private Record withLineage(Long rowId, Long lastUpdated) {
    Record row = GenericRecord.create(MetadataColumns.schemaWithRowLineage(TestTable.SCHEMA));
    List<Object> values = List.of(0L, "eu", "a", rowId, lastUpdated);
    for (int i = 0; i < values.size(); i++) {
      row.set(i, values.get(i));
    }
    return row;
  }

  private static void assertRejected(ThrowingCallable check, String reason) {
    assertThatThrownBy(check)
        .isInstanceOfSatisfying(
            SinterException.class,
            e -> assertThat(e.code()).isEqualTo(SinterException.Code.GATE_REJECTED))
        .hasMessageContaining(reason);
  }

  /** Claims that these rows are the table's one data file, rewritten. */
  private Candidate holding(Record... rows) {
    return Candidate.ofData(
        0, t.files().data(List.of(rows)), PositionBitmaps.of(List.of(new RoaringBitmap()), null));
  }

  /** What the rewriter makes of the table when it is shown only these deletes. */
  private Candidate candidate(TaskKind kind, List<DeleteFile> deletes) {
    LiveFiles files = new LiveFiles(t.table().specs(), entries().data(), deletes);
    return Rewriter.run(t.view(), files, task(kind), MEMORY);
  }

  private VerifiedCandidate check(TaskKind kind, Candidate candidate) {
    return Gate.check(t.view(), entries(), task(kind), candidate, MEMORY);
  }

  private Task task(TaskKind kind) {
    return Tasks.forAllFiles(t, kind, null);
  }

  private List<String> inputs() {
    return t.dataFiles().stream().map(DataFile::location).toList();
  }

  private ManifestCache.Entries entries() {
    return new ManifestCache(IoParallelism.NONE).read(t.view(), t.snapshot());
  }
}
