package io.sinter.predicate;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.error.SinterException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlPredicatesTest {
  private static final Instant NOW = Instant.parse("2030-03-10T12:00:00.000000789Z");
  private static final String ID = "123e4567-e89b-12d3-a456-426614174000";
  private static final Types.StructType SHIP =
      Types.StructType.of(required(20, "zip", Types.IntegerType.get()));
  private static final Schema SCHEMA =
      new Schema(
          required(1, "n", Types.IntegerType.get()),
          optional(2, "Region Id", Types.LongType.get()),
          optional(3, "s", Types.StringType.get()),
          optional(4, "day", Types.DateType.get()),
          optional(5, "ts", Types.TimestampType.withZone()),
          optional(6, "amount", Types.DecimalType.of(5, 2)),
          optional(7, "x", Types.DoubleType.get()),
          optional(8, "paid", Types.BooleanType.get()),
          optional(9, "ship", SHIP),
          optional(10, "uid", Types.UUIDType.get()),
          optional(11, "bytes", Types.BinaryType.get()),
          optional(12, "ns", Types.TimestampNanoType.withoutZone()),
          optional(13, "time", Types.TimeType.get()),
          optional(14, "f", Types.FloatType.get()));

  /** Row 0 is null wherever it can be. Values are in Iceberg's internal form. */
  private static final List<Record> ROWS =
      List.of(
          row(0, (Object) null),
          row(
              1,
              7L,
              "it's",
              day("2030-03-09"),
              micros("2030-03-09T12:00:00Z"),
              new BigDecimal("1.50"),
              -0.0,
              true,
              ship(10),
              UUID.fromString(ID),
              ByteBuffer.wrap(new byte[] {10, -1}),
              1L,
              3_600_000_000L,
              0.1f),
          row(
              2,
              8L,
              "a\\",
              day("2030-03-10"),
              micros("2030-03-09T12:00:00.000001Z"),
              new BigDecimal("-2.00"),
              Double.NaN,
              false,
              ship(20),
              new UUID(1, 1),
              ByteBuffer.wrap(new byte[] {1}),
              2L,
              0L,
              0.2f),
          row(
              3,
              Long.MIN_VALUE,
              "",
              day("2030-02-10"),
              micros("2030-01-01T00:00:00Z"),
              new BigDecimal("999.99"),
              2.5));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          "Region Id" = 7                                         | 1
          `region id` <> 7                                        | 2 3
          NOT (`region id` IN (7, '8'))                           | 3
          `region id` = -9223372036854775808                      | 3
          N in (1, 2) And S = 'it''s' oR n = 0                    | 0 1
          not n in (1, 2) and n > 0                               | 3
          not not n = 1                                           | 1
          2 <= n and 1 = 1 -- why                                 | 2 3
          n NOT BETWEEN 1 AND 2.0                                 | 0 3
          s = 'a\\' or s = ''                                     | 2 3
          s < 'b'                                                 | 2 3
          s is null                                               | 0
          not s is not null                                       | 0
          DAY = '2030-03-09'                                      | 1
          day < DATE '2030-03-10'                                 | 1 3
          day = current_date - interval 1 month                   | 3
          day < current_timestamp() - INTERVAL '1' DAY            | 1 3
          day >= now() - interval '1 days'                        | 2
          day <> current_timestamp                                | 1 2 3
          ts > current_timestamp() - INTERVAL '1' DAY             | 2
          ts >= CURRENT_TIMESTAMP - interval 23 hours - interval '60' minute | 1 2
          ts = '2030-03-09 13:00:00+01:00'                        | 1
          ts = timestamp '2030-03-09 07:00:00 America/New_York'   | 1
          ts = cast('2030-03-09T12:00:00.000001Z' as timestamp)   | 2
          ts <= date '2030-01-01'                                 | 3
          ns = '1970-01-01 00:00:00.000000002'                    | 2
          time >= TIME '01:00:00'                                 | 1
          amount in (1.5, -2)                                     | 1 2
          amount >= 999.99                                        | 3
          x = 0                                                   | 1
          x >= 0                                                  | 1 3
          not x < 0                                               | 1 2 3
          not x > 1                                               | 1 2
          x <> 0                                                  | 2 3
          f = 0.1                                                 | 1
          paid                                                    | 1
          not paid                                                | 2
          paid is not true                                        | 0 2 3
          ship.zip <> 10                                          | 2
          "SHIP"."Zip" < 15                                       | 1
          ship.zip is null                                        | 0 3
          uid = '123E4567-E89B-12D3-A456-426614174000'            | 1
          bytes = X'0aFF' or n = 3                                | 1 3
          true                                                    | 0 1 2 3
          """)
  void matchesTheRowsThatSqlWould(String sql, String rows) {
    assertThat(matches(sql, SCHEMA, ROWS).stream().map(String::valueOf))
        .containsExactly(rows.split(" "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          amont > 1                          | there is no column amont. Did you mean amount?
          ship.zap = 1                       | Did you mean ship.zip?
          n = 1 garbage                      | unexpected garbage at line 1, column 7
          n = 1; drop table t                | no semicolon
          n = 1 // 2                         | unexpected // 2
          n = 1 = 2                          | unexpected =
          n = 1 and                          | it ends too soon
          s = 'open                          | a quote is not closed
          s = 'a' 'b'                        | unexpected 'b'
          s = E'a\\n'                        | neither a column nor a supported constant
          s = "eu"                           | Strings take single quotes
          s = 7                              | 7 does not fit column s, of type string
          n = 1.5                            | 1.5 does not fit column n, of type int
          n <> 3000000000                    | 3000000000 does not fit column n
          n = 1e999999999                    | out of range
          n = 0x10                           | neither a column nor a supported constant
          amount = 1.505                     | 1.505 does not fit column amount
          amount < 1000                      | 1000 does not fit column amount
          f < 1e39                           | does not fit column f
          day = 20300101                     | does not fit column day
          day = 2030-01-01                   | The only arithmetic is a date or timestamp
          day = '01/02/2030'                 | '01/02/2030' is not a date or timestamp
          day = '2030-02-30'                 | '2030-02-30' is not a date or timestamp
          ts = '2030-01-01 00:00:00.0000001' | does not fit column ts
          ts = '2030-03-31 02:30 Europe/Paris' | change of the clocks
          ts > now() - interval '1' day to second | The only arithmetic
          ts > now() - interval 999999999999 year | out of range
          ns > '2300-01-01'                  | does not fit column ns
          n not in (1, null)                 | Use IS NULL
          n in (select 1)                    | select is not supported
          n between symmetric 2 and 1        | is not supported
          s like 'a%'                        | is not supported
          n <=> 1                            | is not supported
          n = 1 xor n = 2                    | is not supported
          lower(s) = 'a'                     | lower(s) is neither a column nor a supported constant
          'a' < 'b'                          | a comparison needs a column on one side
          n                                  | true does not fit column n
          ship = 1                           | does not fit column ship
          uid > '123e4567-e89b-12d3-a456-426614174000' | takes only =, <> and IN
          ~ ~                                | it is empty
          """)
  void refusesWhatItCannotTranslateExactly(String sql, String cause) {
    assertRefused(sql, cause);
  }

  @Test
  void takesNoBreakSpacesForSpacesOnlyOutsideQuotes() {
    assertThat(SqlPredicates.parse("/* it's */ s\u00a0=\u00a0'a\u00a0$b'", SCHEMA, NOW))
        .hasToString("ref(name=\"s\") == \"a\u00a0$b\"");
  }

  @Test
  void prefersTheExactNameAndRefusesToGuessBetweenTwo() {
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()), required(2, "ID", Types.IntegerType.get()));
    assertThat(SqlPredicates.parse("ID = 1", schema, NOW).toString()).contains("\"ID\"");
    assertThatThrownBy(() -> SqlPredicates.parse("Id = 1", schema, NOW))
        .hasMessageContaining("column Id could be id or ID");
  }

  @Test
  void worksUpToItsLimitsAndRefusesBeyondThem() {
    assertThat(matches("(".repeat(32) + "n = 1" + ")".repeat(32), SCHEMA, ROWS)).containsExactly(1);
    assertThat(matches("n=9 or ".repeat(9000) + "n=2", SCHEMA, ROWS)).containsExactly(2);
    assertThat(matches("s = '" + "(".repeat(99) + "'", SCHEMA, ROWS)).isEmpty();
    assertRefused("(".repeat(33) + "n = 1" + ")".repeat(33), "more than 32 parentheses");
    assertRefused("n = 1" + " ".repeat(65_532), "65537 characters, and the limit is 65536");
    assertRefused("(n = 1 or ".repeat(32) + "n n" + ")".repeat(32), "unexpected n");
    assertRefused("n = 1" + "+1".repeat(30_000), "it chains too many operators");
  }

  @Test
  void agreesWithSqliteOnRandomConditions() throws SQLException {
    long seed = Long.getLong("sinter.seed", 20300310L);
    System.out.println("seed " + seed);
    Random random = new Random(seed);
    Schema schema =
        new Schema(
            required(1, "n", Types.IntegerType.get()),
            optional(2, "a", Types.IntegerType.get()),
            optional(3, "b", Types.StringType.get()));
    List<Record> rows = new ArrayList<>();
    try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = sqlite.createStatement()) {
      statement.execute("create table t (n int, a int, b text)");
      for (Integer a : Arrays.asList(null, -1, 0, 1, 2)) {
        for (String b : Arrays.asList(null, "", "x", "x'y", "é")) {
          Record row = GenericRecord.create(schema).copy("n", rows.size());
          row.setField("a", a);
          row.setField("b", b);
          rows.add(row);
          try (PreparedStatement insert = sqlite.prepareStatement("insert into t values (?,?,?)")) {
            for (int column = 0; column < 3; column++) {
              insert.setObject(column + 1, row.get(column));
            }
            insert.execute();
          }
        }
      }
      for (int round = 0; round < 1500; round++) {
        String sql = condition(random, 4);
        List<Integer> expected = new ArrayList<>();
        try (ResultSet result = statement.executeQuery("select n from t where " + sql)) {
          while (result.next()) {
            expected.add(result.getInt(1));
          }
        }
        assertThat(matches(sql, schema, rows)).as(sql).isEqualTo(expected);
      }
    }
  }

  private static String condition(Random random, int depth) {
    String column = pick(random, "a", "b");
    String not = pick(random, "", "not ");
    String operator = pick(random, " = ", " <> ", " != ", " < ", " <= ", " > ", " >= ");
    List<String> values =
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    column.equals("a")
                        ? pick(random, "-1", "0", "1", "3")
                        : pick(random, "''", "'x'", "'x''y'", "'z'"))
            .collect(Collectors.toList());
    return switch (random.nextInt(depth == 0 ? 5 : 13)) {
      case 0 -> column + operator + values.get(0);
      case 1 -> values.get(0) + operator + column;
      case 2 -> column + " " + not + "in (" + String.join(", ", values) + ")";
      case 3 -> column + " " + not + "between " + values.get(0) + " and " + values.get(1);
      case 4 -> column + " is " + not + "null";
      case 5 -> "not " + condition(random, depth - 1);
      case 6, 7 -> not + "(" + condition(random, depth - 1) + ")";
      default ->
          condition(random, depth - 1)
              + pick(random, " and ", " or ")
              + condition(random, depth - 1);
    };
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static void assertRefused(String sql, String cause) {
    assertThatThrownBy(() -> SqlPredicates.parse(sql, SCHEMA, NOW))
        .isInstanceOfSatisfying(
            SinterException.class,
            e -> assertThat(e.code()).isEqualTo(SinterException.Code.BAD_INPUT))
        .hasMessageStartingWith("Cannot use predicate")
        .hasMessageContaining(cause);
  }

  private static List<Integer> matches(String sql, Schema schema, List<Record> rows) {
    Evaluator evaluator = new Evaluator(schema.asStruct(), SqlPredicates.parse(sql, schema, NOW));
    return rows.stream().filter(evaluator::eval).map(row -> row.get(0, Integer.class)).toList();
  }

  private static Record row(int n, Object... values) {
    Record row = GenericRecord.create(SCHEMA).copy("n", n);
    IntStream.range(0, values.length).forEach(i -> row.set(i + 1, values[i]));
    return row;
  }

  private static Record ship(int zip) {
    return GenericRecord.create(SHIP).copy("zip", zip);
  }

  private static int day(String date) {
    return (int) LocalDate.parse(date).toEpochDay();
  }

  private static long micros(String instant) {
    Instant time = Instant.parse(instant);
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }
}
