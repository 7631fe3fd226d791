package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.testing.Compactor;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which stored column a field's values come from, and what stands in where there is none. */
class BindingTest {
  private static final NestedField PAYER = optional(1, "payer", Types.StringType.get());
  private static final NestedField PAYEE = optional(2, "payee", Types.StringType.get());
  private static final Type INT = Types.IntegerType.get();
  private static final Consumer<Group> PAYMENT =
      row -> row.append("payee", "to").append("payer", "from");

  @TempDir Path dir;

  private ForeignTable unmapped(NestedField... columns) {
    return new ForeignTable(dir, TestTable.builder().schema(new Schema(columns)));
  }

  @Test
  void aFileWithoutIdsIsSetAsideUntilTheTableHasANameMapping() {
    ForeignTable foreign = unmapped(PAYER, PAYEE);
    Path file =
        foreign.add("optional binary payee (STRING); optional binary payer (STRING);", PAYMENT);

    String reason =
        "its column payee and those beside it have no field id, and the table has no name mapping."
            + " Map their names to the table's fields in the table property"
            + " schema.name-mapping.default";
    assertThat(foreign.setAside(file)).isEqualTo(reason);
    assertThat(foreign.setAside(file, "drop-unmapped-columns=true")).isEqualTo(reason);
    assertThat(foreign.set(TableProperties.DEFAULT_NAME_MAPPING, "[{").setAside(file))
        .contains("the name mapping is invalid");
    assertThat(foreign.mapped().compacted()).containsExactly("from to");
  }

  @Test
  void fieldsWithoutIdsBesideOthersAreBoundByName() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    foreign.add("optional binary payee (STRING); optional binary payer (STRING) = 1;", PAYMENT);

    assertThat(foreign.compacted()).containsExactly("from to");
  }

  @Test
  void anIdOutranksAName() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    foreign.add("optional binary payee (STRING) = 1; optional binary payer (STRING) = 2;", PAYMENT);

    assertThat(foreign.compacted()).containsExactly("to from");
  }

  @Test
  void twoColumnsForOneFieldAreSetAside() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    Path file = foreign.add("optional binary payee = 1; optional binary payer;", PAYMENT);

    assertThat(foreign.setAside(file)).startsWith("its columns payee and payer are both field 1.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "= 99"})
  void aColumnThatTheTableNeverHadIsLostOnlyOnRequest(String id) {
    ForeignTable foreign = ForeignTable.of(dir, PAYER);
    Path file = foreign.add("optional binary payer; optional binary payee " + id + ";", PAYMENT);

    assertThat(foreign.setAside(file))
        .isEqualTo(
            "its column payee is not one that the table has or had, and would be lost. Add the"
                + " column to the table and to its property schema.name-mapping.default, or set"
                + " drop-unmapped-columns=true");
    assertThat(foreign.compacted("drop-unmapped-columns=true")).containsExactly("from");
  }

  @Test
  void aDroppedColumnGoes() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    foreign.add("optional binary payer; optional binary payee;", PAYMENT);
    foreign.table.table().updateSchema().deleteColumn("payer").commit();

    assertThat(foreign.compacted()).containsExactly("to");
  }

  @Test
  void aPurgeFindsADroppedColumnThatHasNoIdBesideOneThatHas() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    foreign.add("optional binary payer; optional binary payee = 2;", PAYMENT);
    foreign.table.table().updateSchema().deleteColumn("payer").commit();

    assertThat(foreign.after(new Compactor(foreign.table).asked("purge"))).containsExactly("to");
  }

  @Test
  void twoLevelListsKeepTheirNesting() {
    ForeignTable foreign =
        ForeignTable.of(
            dir, optional(1, "a", Types.ListType.ofRequired(2, Types.ListType.ofRequired(3, INT))));
    foreign.add(
        "optional group a (LIST) { repeated group array (LIST) { repeated int32 array; } }",
        row -> {
          Group outer = row.addGroup("a");
          outer.addGroup(0).append("array", 1).append("array", 2);
          outer.addGroup(0);
          outer.addGroup(0).append("array", 3).append("array", 4);
        },
        row -> row.addGroup("a"),
        row -> {});

    assertThat(foreign.compacted()).containsExactly("[[1, 2], [], [3, 4]]", "[]", "null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "optional group a (LIST) { repeated group array { required int32 x; } } | 1",
        "optional group a (LIST) { repeated group a_tuple { required int32 x; } } | 1",
        "optional group a (LIST) { repeated group bag { optional group e { optional int32 x; } } } | 2",
        "repeated group a { optional int32 x; } | 0"
      })
  void everyLayoutOfAListOfStructsGivesTheSameRows(String layout, int levels) {
    Type item = Types.StructType.of(optional(3, "x", INT));
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "a", Types.ListType.ofOptional(2, item)));
    foreign.add(
        layout,
        row -> {
          Group list = levels == 0 ? row : row.addGroup(0);
          for (int x = 1; x <= 2; x++) {
            (levels == 2 ? list.addGroup(0) : list).addGroup(0).append("x", x);
          }
        });

    assertThat(foreign.compacted()).containsExactly("[(1), (2)]");
  }

  @Test
  void anOldMapKeepsItsOrderAndItsTwinKeys() {
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "m", Types.MapType.ofOptional(2, 3, INT, INT)));
    foreign.add(
        "optional group m (MAP_KEY_VALUE) { repeated group map { optional int32 k; optional int32 v; } }",
        row -> {
          Group map = row.addGroup(0);
          map.addGroup(0).append("k", 2).append("v", 20);
          map.addGroup(0).append("k", 1);
          map.addGroup(0).append("k", 2).append("v", 21);
        });

    assertThat(foreign.compacted()).containsExactly("[2 20, 1 null, 2 21]");
  }

  @Test
  void aListIsNoStruct() {
    ForeignTable foreign =
        ForeignTable.of(dir, optional(1, "a", Types.StructType.of(optional(2, "x", INT))));
    Path file = foreign.add("repeated int32 a;", row -> row.append("a", 1));

    assertThat(foreign.setAside(file))
        .startsWith("its column a is stored as list, which does not convert to STRUCT");
  }

  @Test
  void aDefaultThatIsFirstInAListsStructLeavesEveryElementInItsRow() {
    Type item = Types.StructType.of(optional(3, "sku", INT));
    Schema schema = new Schema(optional(1, "items", Types.ListType.ofOptional(2, item)));
    ForeignTable foreign =
        new ForeignTable(dir, TestTable.builder().version(3).schema(schema)).mapped();
    IntFunction<Consumer<Group>> items =
        count ->
            row -> {
              Group list = row.addGroup(0);
              IntStream.rangeClosed(1, count)
                  .forEach(sku -> list.addGroup(0).addGroup(0).append("sku", sku));
            };
    foreign.add(
        "optional group items (LIST) { repeated group list { optional group e { optional int32 sku; } } }",
        items.apply(3),
        items.apply(0),
        row -> row.addGroup(0).addGroup(0),
        items.apply(1));
    foreign
        .table
        .table()
        .updateSchema()
        .addColumn("items", "qty", INT, null, Literal.of(7))
        .commit();
    foreign.table.table().updateSchema().moveFirst("items.element.qty").commit();

    assertThat(foreign.compacted())
        .containsExactly("[(7 1), (7 2), (7 3)]", "[]", "[null]", "[(7 1)]");
  }

  @Test
  void aStructWhoseStoredFieldsWereAllDroppedIsAStructOfNulls() {
    Type struct = Types.StructType.of(optional(2, "old", Types.ListType.ofRequired(3, INT)));
    ForeignTable foreign = ForeignTable.of(dir, optional(1, "s", struct));
    foreign.add(
        "optional group s { repeated int32 old; }",
        row -> row.addGroup(0).append("old", 1).append("old", 2),
        row -> {},
        row -> row.addGroup(0));
    foreign
        .table
        .table()
        .updateSchema()
        .addColumn("s", "one", INT)
        .addColumn("s", "many", Types.ListType.ofRequired(9, INT))
        .deleteColumn("s.old")
        .commit();

    assertThat(foreign.compacted()).containsExactly("(null null)", "null", "(null null)");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aPartitionColumnThatIsFirstInAStructLeavesANullStructNull(boolean stored) {
    Type origin = Types.StructType.of(optional(2, "zone", INT), required(3, "port", INT));
    ForeignTable foreign =
        new ForeignTable(
                dir,
                TestTable.builder()
                    .schema(new Schema(optional(1, "origin", origin)))
                    .partitioned(spec -> spec.identity("origin.zone")))
            .mapped();
    String zone = stored ? "optional int32 zone;" : "";
    Path file =
        foreign.write(
            "optional group origin {" + zone + " required int32 port; }",
            layout -> layout,
            List.of(
                row -> {},
                row -> row.addGroup(0).append("port", 80),
                row -> row.addGroup(0).append("port", 81)));
    foreign.add(file, 3, stored ? "__HIVE_DEFAULT_PARTITION__" : "5");

    String value = stored ? "null" : "5";
    assertThat(foreign.compacted())
        .containsExactly("null", "(" + value + " 80)", "(" + value + " 81)");
  }

  @Test
  void aRequiredColumnMayBeStoredAsOptionalButHoldsNoNull() {
    ForeignTable foreign = ForeignTable.of(dir, required(1, "id", INT), optional(2, "x", INT));
    String fields = "optional int32 id; optional int32 x;";
    foreign.add(fields, row -> row.append("id", 1));
    assertThat(foreign.compacted()).containsExactly("1 null");

    foreign.table.table().newDelete().deleteFile(foreign.table.dataFiles().get(0)).commit();
    Path file = foreign.add(fields, row -> row.append("x", 2));
    assertThat(foreign.setAside(file))
        .isEqualTo(
            "it holds a null in column id, which the table requires. Make the column optional");
  }

  @Test
  void aFileThatLacksARequiredColumnIsSetAside() {
    ForeignTable foreign = ForeignTable.of(dir, required(1, "id", INT), optional(2, "x", INT));
    Path file = foreign.add("optional int32 x;", row -> row.append("x", 2));

    assertThat(foreign.setAside(file)).startsWith("it lacks column id, which the table requires.");
    foreign.table.table().updateSchema().makeColumnOptional("id").commit();
    assertThat(foreign.compacted()).containsExactly("null 2");
  }

  @Test
  void anEqualityDeleteThatLacksItsKeyDoesNotDeleteTheNulls() {
    ForeignTable foreign = ForeignTable.of(dir, PAYER, PAYEE);
    foreign.add("optional binary payee;", row -> row.append("payee", "to"));
    DeleteFile onPayee =
        foreign.table.files().equalityDeletes(List.of(foreign.table.row("a", "b")), "payee").get(0);
    DeleteFile onPayer =
        FileMetadata.deleteFileBuilder(foreign.table.table().spec())
            .copy(onPayee)
            .ofEqualityDeletes(1)
            .build();
    foreign.table.commit(List.of(), List.of(onPayer));

    Problem problem = new Compactor(foreign.table, "rewrite-all=true").run().problem();

    assertThat(problem.message())
        .startsWith("Set aside " + onPayer.location() + ": it lacks its key column payer.");
  }

  @Test
  void theNullTypeStandsForAColumnOfAnyType() {
    ForeignTable foreign =
        ForeignTable.of(
            dir,
            optional(1, "l", Types.ListType.ofRequired(4, INT)),
            optional(2, "s", Types.StringType.get()),
            optional(3, "m", Types.ListType.ofRequired(5, INT)));
    foreign.add(
        "repeated int32 l; optional int32 s (UNKNOWN); optional int32 m (UNKNOWN);",
        row -> row.append("l", 1).append("l", 2),
        row -> row.append("l", 3));

    assertThat(foreign.compacted()).containsExactly("[1, 2] null null", "[3] null null");
  }
}
