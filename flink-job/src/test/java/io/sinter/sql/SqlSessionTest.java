package io.sinter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.options.JobSettings;
import io.sinter.testing.SqliteCatalog;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlSessionTest {
  private static final String SECRET = "hunter2');--";
  private static final List<String> WARNINGS = new ArrayList<>();
  private static CatalogTables tables;
  private static SqlSession session;

  @BeforeAll
  static void open(@TempDir Path directory) throws IOException {
    Path awkward = Files.createDirectory(directory.resolve("o'brien"));
    Map<String, String> properties =
        new HashMap<>(new SqliteCatalog(awkward).config().properties());
    properties.put("token", SECRET);
    tables = new CatalogTables(new CatalogConfig(properties));
    session = new SqlSession(tables, JobSettings.NONE, SqlSession.embedded(1), WARNINGS::add);
    text("CREATE DATABASE db; CREATE TABLE db.bare (id INT)");
  }

  @AfterAll
  static void close() {
    session.close();
    tables.close();
  }

  @Test
  void createsFillsAndQueriesATable() {
    String printed =
        text(
            """
            CREATE TABLE db.orders (id BIGINT, city STRING, amount DECIMAL(9, 2)) PARTITIONED BY (city);
            INSERT INTO db.orders VALUES (1, 'Köln; Süd', 2.50), (22, CAST(NULL AS STRING), 4);
            USE db;
            SELECT * FROM orders ORDER BY id;
            """);
    assertThat(printed)
        .isEqualTo(
            """
            OK
            OK
            OK
            id  city       amount
            --  ---------  ------
            1   Köln; Süd  2.50
            22  NULL       4.00
            (2 rows)
            """);
    assertThat(IcebergGenerics.read(table("db.orders")).build())
        .extracting(row -> row.getField("id"))
        .containsExactlyInAnyOrder(1L, 22L);
  }

  @Test
  void givesJsonTheValuesAsTheyAreTyped() {
    JsonResults json = new JsonResults();
    Statement.split(
            "SET 'table.local-time-zone' = 'UTC'; SELECT 1 AS n, TRUE AS b, CAST(NULL AS INT) AS"
                + " nothing, DATE '2030-01-31' AS d, x'0aff' AS raw_bytes, ARRAY[1, 2] AS a,"
                + " MAP['k', 3] AS m, CAST(ROW(4) AS ROW<f INT>) AS r")
        .forEach(statement -> session.run(statement, json));
    assertThat(json.results()).hasSize(2);
    assertThat(json.results().get(1).columns())
        .containsExactly("n", "b", "nothing", "d", "raw_bytes", "a", "m", "r");
    assertThat(json.results().get(1).rows())
        .containsExactly(
            Arrays.asList(
                1,
                true,
                null,
                "2030-01-31",
                "0aff",
                List.of(1, 2),
                Map.of("k", 3),
                Map.of("f", 4)));
  }

  @Test
  void printsDecimalsInFullAndStopsWhenNobodyReads() {
    StringWriter out = new StringWriter();
    PrintWriter pipe = new PrintWriter(out);
    TextResults results = new TextResults(pipe);
    results.begin(List.of("amount"));
    results.row(List.of(new BigDecimal("0.00000000")));
    results.flush();
    assertThat(out.toString()).endsWith("\n0.00000000\n");

    pipe.close();
    results.row(List.of(BigDecimal.ONE));
    assertThatThrownBy(results::flush).hasMessage("its output was closed");
  }

  @Test
  void setsPropertiesAndWarnsOfAMisspeltOne() {
    text("CREATE TABLE db.tuned (id INT); ALTER TABLE db.tuned SET ('sinter.request.x' = 'purge')");
    assertThat(table("db.tuned").properties()).containsEntry("sinter.request.x", "purge");
    assertThat(WARNINGS).isEmpty();
    text("ALTER TABLE db.tuned SET ('sinter.min-input-file' = '3')");
    text("ALTER TABLE db.tuned RESET ('sinter.min-input-file')");
    assertThat(WARNINGS).singleElement().asString().contains("'sinter.min-input-files'");
    assertThat(table("db.tuned").properties()).doesNotContainKey("sinter.min-input-file");
  }

  @Test
  void keepsCatalogPropertiesOutOfSql() {
    assertThat(text("SHOW CREATE TABLE db.bare")).contains("`id` INT").doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          SELECT FROM db.bare                      | near the keyword 'FROM' at line 3, column 8
          SELECT * FROM db.nowhere WHERE TRUE       | there is no table db.nowhere
          SELECT idd FROM db.bare                  | Column 'idd' not found
          ALTER TABLE db.nowhere SET ('a' = 'b')    | doesn't exist
          CREATE TABLE db.bare (id INT)            | already exists
          INSERT INTO db.bare VALUES ('a')         | do not match
          DROP DATABASE nowhere                     | does not exist
          DELETE FROM db.bare                      | delete
          SET 'sinter.enabled' = 'true'             | Use ALTER TABLE
          CREATE CATALOG c WITH ('type' = 'sintr', 'credential' = 'me:hunter3') | identifier 'sintr'
          CREATE CATALOG c WITH ('type' = 'sinter', 'token' = hunter4)          | Encountered "****"
          CREATE CATALOG c WITH ('type' = 'sinter', 'token' 'hunter5')          | Encountered
          CREATE CATALOG sinter WITH ('type' = 'generic_in_memory', 'token' = 'a hunter6') | already exists
          """)
  void reportsABadStatementInOneLine(String sql, String cause) {
    assertFails("\n\n" + sql, Code.BAD_INPUT, cause);
  }

  @Test
  void reportsAJobThatFailsAsFailedWork() {
    assertFails(
        "\n\nINSERT INTO db.bare SELECT CAST(s AS INT) FROM (VALUES ('1'), ('x')) AS t (s)",
        Code.FAILED,
        "For input string: 'x'");
    assertThat(table("db.bare").snapshots()).isEmpty();
  }

  private static void assertFails(String sql, Code code, String cause) {
    assertThatThrownBy(() -> text(sql))
        .hasMessageStartingWith("Cannot run the statement on line 3: ")
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("\n", "Was expecting", "hunter")
        .isInstanceOfSatisfying(
            SinterException.class, e -> assertThat(e.code()).as(e.getMessage()).isEqualTo(code));
  }

  private static Table table(String name) {
    return tables.load(TableName.parse(name));
  }

  private static String text(String script) {
    StringWriter out = new StringWriter();
    TextResults results = new TextResults(new PrintWriter(out));
    Statement.split(script).forEach(statement -> session.run(statement, results));
    return out.toString();
  }
}
