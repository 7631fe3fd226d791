package io.sinter.guarantees;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.task.Outcome;
import io.sinter.testing.TestTable;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PurgeTest extends Scenario {
  private static final Schema CONTACTS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(
              2,
              "contacts",
              Types.ListType.ofOptional(
                  3, Types.StructType.of(optional(4, "name", Types.StringType.get())))));

  /** Purges twice, and returns the files that the first run left in place. */
  private List<String> purge(String request) {
    List<List<Object>> before = rows();
    List<String> old = locations();
    assertThat(sinter().asked(request).run().problem()).isNull();
    assertThat(rows()).isEqualTo(before);
    assertThat(sinter().asked(request).run()).isEqualTo(Outcome.NONE);
    return locations().stream().filter(old::contains).toList();
  }

  private List<String> locations() {
    return t.dataFiles().stream().map(DataFile::location).toList();
  }

  private String appendContact(long id, String... fields) {
    Record contact = GenericRecord.create(t.table().schema().findType(3).asStructType());
    for (int i = 0; i < fields.length; i++) {
      contact.set(i, fields[i]);
    }
    return t.append(List.of(t.row(id, List.of(contact)))).get(0).location();
  }

  @ParameterizedTest
  @CsvSource({"PARQUET, 3", "AVRO, 1", "ORC, 2"})
  void rewritesJustTheFilesThatStoreADroppedNestedColumn(FileFormat format, int version) {
    t =
        TestTable.builder()
            .version(version)
            .format(format)
            .schema(CONTACTS)
            .property("write.metadata.metrics.default", "none")
            .at(dir);
    String older = appendContact(1, "ann");
    t.table().updateSchema().addColumn("contacts", "phone", Types.StringType.get()).commit();
    appendContact(2, "bob", "555");
    t.table().updateSchema().deleteColumn("contacts.phone").commit();
    String newer = appendContact(3, "cy");

    assertThat(purge("purge")).containsExactlyInAnyOrder(older, newer);
  }

  @Test
  void appliesEqualityDeletesOnAColumnBeforeItsValuesGo() {
    given(avro(2), 2);
    t.append(t.rows(2, 4, "second"));
    t.deleteByEquality(t.rows(0, 1, "first"), "value");
    t.table().updateSchema().deleteColumn("value").commit();

    assertThat(sinter().asked("purge").run().problem()).isNull();

    assertIds(2, 3);
    assertThat(t.deleteFiles()).isEmpty();
    assertThat(locations()).allMatch(location -> location.contains("sinter-"));
  }

  @Test
  void leavesFilesWithoutDeletedRowsAndOtherPartitionsAlone() {
    given(avro(2).partitioned(spec -> spec.identity("region")), 4);
    List<DataFile> second = t.append(t.rows(4, 8, "second"));
    t.deleteByEquality(0, 1);

    List<String> untouched = purge("purge where region = 'eu'");

    assertThat(untouched).hasSize(3).containsAll(second.stream().map(DataFile::location).toList());
    assertThat(t.deleteFiles())
        .map(f -> Objects.toString(f.partition().get(0, Object.class)))
        .containsExactly("us");
  }
}
