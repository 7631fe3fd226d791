package io.sinter.guarantees;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import java.util.List;
import java.util.UUID;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers skip files by their metrics, which the gate does not look at. */
class MetricsTest extends Scenario {
  private static final String SORT = "optimize zorder by (id)";
  private static final Schema KEYED =
      new Schema(required(1, "id", Types.LongType.get()), required(2, "key", Types.UUIDType.get()));

  /** A file of one row has the right bounds in any order. */
  private void givenOneFileForEach(UUID... keys) {
    t = TestTable.builder().schema(KEYED).at(dir);
    for (int id = 0; id < keys.length; id++) {
      t.append(List.of(t.row((long) id, keys[id])));
    }
  }

  private void rewriteToOneFile(String request) {
    assertThat(sinter(REWRITE_ALL).asked(request).run().problem()).isNull();
    assertThat(t.dataFiles()).singleElement().matches(file -> file.location().contains("sinter-"));
  }

  private boolean isReadFor(Expression filter) {
    return new InclusiveMetricsEvaluator(t.table().schema(), filter).eval(t.dataFiles().get(0));
  }

  @ParameterizedTest
  @CsvSource({"compact, -1, 1", "compact, 1, -1", SORT + ", -1, 1"})
  void uuidsOfBothSignsAreStillFoundAndDeleted(String request, long high, long low) {
    UUID positive = new UUID(1, 1);
    UUID other = new UUID(high, low);
    givenOneFileForEach(positive, other);

    rewriteToOneFile(request);

    t.deleteByEquality(List.of(t.row(0L, positive)), "key");
    assertIds(1);
    assertThat(isReadFor(Expressions.equal("key", other))).isTrue();
  }

  @Test
  void uuidsThatEveryReaderOrdersAlikeKeepTheirBounds() {
    givenOneFileForEach(new UUID(1, -1), new UUID(3, -1));

    rewriteToOneFile("compact");

    assertThat(isReadFor(Expressions.equal("key", new UUID(3, -1)))).isTrue();
    assertThat(isReadFor(Expressions.equal("key", new UUID(4, -1)))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"compact", SORT})
  void theFloatOfANullStructCountsAsNull(String request) {
    Types.StructType point = Types.StructType.of(optional(3, "x", Types.DoubleType.get()));
    Schema schema = new Schema(required(1, "id", Types.LongType.get()), optional(2, "at", point));
    t = TestTable.builder().schema(schema).at(dir);
    Record known = GenericRecord.create(point).copy("x", 1.0);
    t.append(List.of(t.row(0L, known), t.row(1L, null)));

    rewriteToOneFile(request);

    assertThat(isReadFor(Expressions.isNull("at.x"))).isTrue();
  }
}
