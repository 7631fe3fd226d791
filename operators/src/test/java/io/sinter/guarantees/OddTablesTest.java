package io.sinter.guarantees;

import static io.sinter.testing.TestTable.idIn;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.testing.Position;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Imported, damaged and unsupported tables: either every row is carried, or nothing is written. */
class OddTablesTest extends Scenario {
  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void readsImportedFilesByNameAndTheirPartitionFromTheManifest(FileFormat format)
      throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "region", Types.StringType.get()),
            optional(3, "first", Types.StringType.get()),
            optional(4, "owner", Types.StructType.of(optional(5, "name", Types.StringType.get()))));
    t =
        TestTable.builder()
            .schema(schema)
            .partitioned(spec -> spec.identity("region"))
            .at(dir.resolve("table"));
    String mapping = NameMappingParser.toJson(MappingUtil.create(t.table().schema()));
    t.table().updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    Path file = dir.resolve(format.addExtension("imported"));
    ImportedFiles.write(format, file, 3);
    t.commit(
        List.of(
            DataFiles.builder(t.table().spec())
                .withPath(file.toString())
                .withPartitionPath("region=eu")
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(3)
                .build()),
        List.of());
    t.deleteByEquality(List.of(t.row(1L, "eu")), "id", "region");

    compactUnchecked(REWRITE_ALL);

    assertThat(t.head().rows())
        .containsExactly(
            List.of(0L, "eu", "first 0", List.of("name 0")),
            List.of(2L, "eu", "first 2", List.of("name 2")));
    assertThat(file).exists();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void readsAllOfAFileWhoseSizeTheManifestUnderstates(FileFormat format) {
    t = TestTable.builder().format(format).at(dir);
    appendDescribedAs(file -> file.withFileSizeInBytes(20));

    compactUnchecked(REWRITE_ALL);

    assertIds(0, 1, 2);
  }

  @ParameterizedTest
  @CsvSource({"PARQUET,2", "PARQUET,4", "AVRO,2", "ORC,4"})
  void stopsAtAFileWhoseRowsTheManifestMiscounts(FileFormat format, int claimed) {
    t = TestTable.builder().format(format).at(dir);
    appendDescribedAs(file -> file.withRecordCount(claimed));

    assertStops(Code.DAMAGED_TABLE, "The manifest counts " + claimed + " rows");
  }

  @Test
  void compactsTheHeadThoughAnOldManifestListIsMissing() throws IOException {
    given(avro(2), 2);
    Path old = Path.of(t.snapshot().manifestListLocation());
    t.upsert(t.rows(1, 3, "second"));
    Files.delete(old);

    compact();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void stopsAtAMissingOrCorruptDeleteFile(boolean missing) throws IOException {
    given(TestTable.builder(), 3);
    Path file = Path.of(t.deleteByEquality(1).get(0).location());
    Files.delete(file);
    if (!missing) {
      Files.writeString(file, "not Parquet at all");
    }

    assertStops(Code.UNREADABLE_FILE, file.toString());
  }

  @ParameterizedTest
  @CsvSource({"PARQUET," + REWRITE_ALL, "AVRO," + REWRITE_ALL, "AVRO," + DELETES_ONLY})
  void stopsAtADeleteThatSpellsItsTargetDifferently(FileFormat format, String option) {
    given(TestTable.builder().format(format), 3);
    DataFile file = t.dataFiles().get(0);
    DataFile respelled =
        DataFiles.builder(t.table().spec())
            .copy(file)
            .withPath("file://" + file.location())
            .build();
    t.commit(List.of(), List.of(t.files().positionDeletes(List.of(new Position(respelled, 1)))));

    assertStops(Code.DAMAGED_TABLE, "Engines disagree", option);
  }

  @Test
  void stopsAtTwoVectorsForOneFile() {
    given(avro(3), 3);
    DeleteFile second = t.files().vectors(t.find(idIn(1))).get(0);
    t.deleteByPosition(idIn(0));
    t.commit(List.of(), List.of(second));

    assertStops(Code.DAMAGED_TABLE, "2 deletion vectors");
  }

  @ParameterizedTest
  @ValueSource(strings = {"variant", "geometry", "geography", "unknown"})
  void refusesATypeByName(String type) {
    given(avro(3), 2);
    t.table()
        .updateSchema()
        .addColumn("odd", Types.ListType.ofOptional(9, Types.fromTypeName(type)))
        .commit();

    assertStops(Code.UNSUPPORTED_TABLE, "column odd.element has type " + type);
  }

  @Test
  void refusesANanosecondDefault() {
    given(avro(3), 2);
    t.table()
        .updateSchema()
        .addColumn("at", Types.TimestampNanoType.withoutZone(), Literal.of(1L))
        .commit();

    assertStops(Code.UNSUPPORTED_TABLE, "column at has a nanosecond default");
  }

  @Test
  void refusesAnEncryptedTable() {
    given(avro(2), 2);
    t.table().updateProperties().set(TableProperties.ENCRYPTION_TABLE_KEY, "key").commit();

    assertStops(Code.UNSUPPORTED_TABLE, "it is encrypted");
  }

  @Test
  void refusesAnEncryptedFile() {
    t = avro(2).at(dir);
    appendDescribedAs(file -> file.withEncryptionKeyMetadata(ByteBuffer.allocate(4)));

    assertStops(Code.UNSUPPORTED_TABLE, "is encrypted");
  }

  @Test
  void refusesToWriteOrcOnVersionThree() {
    given(TestTable.builder().format(FileFormat.ORC), 2);
    upgradeTo(3);

    assertStops(Code.UNSUPPORTED_TABLE, "ORC reader cannot carry the row lineage");
  }

  private void appendDescribedAs(UnaryOperator<DataFiles.Builder> description) {
    DataFile file = t.files().data(t.rows(0, 3, "first")).get(0);
    t.table()
        .newAppend()
        .appendFile(description.apply(DataFiles.builder(t.table().spec()).copy(file)).build())
        .commit();
  }

  private void assertStops(Code code, String cause) {
    assertStops(code, cause, REWRITE_ALL);
  }

  private void assertStops(Code code, String cause, String option) {
    Set<String> before = t.filesOnDisk();

    Problem problem = sinter(option).run().problem();

    assertThat(problem).isNotNull();
    assertThat(problem.message()).contains(cause);
    assertThat(problem.code()).isEqualTo(code);
    assertThat(t.filesOnDisk()).isEqualTo(before);
  }
}
