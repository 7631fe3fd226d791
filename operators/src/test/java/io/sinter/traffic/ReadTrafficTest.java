package io.sinter.traffic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.traffic.ReadTraffic.Read;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReadTrafficTest {
  private static final TableName ORDERS = TableName.parse("db.orders");
  private static final List<Read> EXPECTED =
      List.of(new Read("city in ('Köln', 'Graz')", 1200), new Read("", 2.5));
  private static final String CLEAN =
      """
      table,where,reads
      db.orders,"city in ('Köln', 'Graz')",1200
      db.other_orders,id = 1,9
      db.orders,,2.5
      """;
  private static final String JSON =
      """
      {"table": "db.orders", "where": "city in ('Köln', 'Graz')", "reads": 1200}
      {"table": "db.orders", "where": null, "reads": 2.5}
      """;

  @TempDir Path directory;
  private final ReadTraffic traffic = new ReadTraffic();

  static Stream<String> spellings() {
    return Stream.of(
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").strip(),
        CLEAN.replace("\n", ",,\n\n,,\n"),
        "\"Reads, last week\n\n" + CLEAN + "# exported nightly\n" + "table,where,reads\n",
        CLEAN.replace("table,where,reads", "\"Table\", WHERE ,Reads "),
        CLEAN.replace("1200", "\"1,200\""),
        CLEAN.replace("1200", "1.2E+03").replace(",,", ",NULL,"),
        CLEAN.replace("db.orders", "Lake.DB.Orders"),
        CLEAN.replace("db.orders", "`lake`.`db`.`orders`"),
        "sep=;\ntable;where;reads\ndb.orders;city in ('Köln', 'Graz');1.200,0\ndb.orders;;2,5",
        "user\treads\ttable\twhere\na\t1\u00a0200\tdb.orders\tcity in ('Köln', 'Graz')\n\t2.5\tdb.orders",
        "[Draft] reads\n" + CLEAN + "Total,,1211.5\n",
        JSON,
        "# exported nightly\n" + JSON,
        "\ufeff\r\n" + JSON.replace("\n", "\r\n\r\n").replace("reads", "READS"),
        JSON.replace("\"where\": null,", "").replace("1200", "\"1200\""),
        "[" + JSON.replaceFirst("\n", ",") + "]");
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void readsEverySpellingAlike(String text) throws IOException {
    assertThat(traffic.reads(write(text), ORDERS)).isEqualTo(EXPECTED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          table,filter,reads>db.t,,1                  | Line 1 lacks where
          table,where,reads,Reads                     | line 1: the header must name the column reads once
          Title>table,where,reads>>db.t,a in (1,2),3  | line 4: the row has more cells than the header
          table,where,reads>db.t,"a>= 1",3>db.t,,many | line 4: reads 'many' is not a count
          table,where,reads>db.t,,-1                  | line 2: reads '-1' is not a count
          table,where,reads>db.t,,NaN                 | line 2: reads 'NaN' is not a count
          table,where,reads>db.t,,1e999               | line 2: reads '1e999' is not a count
          table,where,reads>db.t,a = 1                | line 2: reads '' is not a count
          table;where;reads>db.t;;1.200               | line 2: reads '1.200' could be thousands or a fraction
          table,where,reads>orders,,1                 | line 2: table 'orders' is neither db.table nor a directory
          table,where,reads>db.t,,1>db.t,"a = 1,3     | line 3: a quoted cell is not closed
          {"table":"db.t","reads":1}>{"table":        | line 2: it is not valid JSON
          {"table":"db.t","filter":"a","reads":1}     | line 1: the object has no where key
          {"table":"db.t","where":[],"reads":1}       | line 1: where must have one plain value
          ~~                                          | it is empty
          """)
  void namesTheFileLineAndCause(String lines, String cause) throws IOException {
    String file = write(lines.replace('>', '\n'));
    assertThatThrownBy(() -> traffic.reads(file, ORDERS))
        .isInstanceOf(SinterException.class)
        .hasMessageStartingWith("Cannot read traffic file " + file)
        .hasMessageContaining(cause);
  }

  @Test
  void quotesNothingFromAFileOfAnotherKind() throws IOException {
    for (String text : List.of("password=hunter2", "{\"key\": hunter2}", "{\"key\":\"hunter2\"}")) {
      String file = write(text);
      assertThatThrownBy(() -> traffic.reads(file, ORDERS))
          .hasMessageStartingWith("Cannot read traffic file")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void readsUtf16AndRefusesOtherEncodings() throws IOException {
    Path file = Files.writeString(directory.resolve("reads.txt"), CLEAN, UTF_16);
    assertThat(traffic.reads(file.toString(), ORDERS)).isEqualTo(EXPECTED);
    Files.writeString(file, CLEAN, ISO_8859_1);
    assertThatThrownBy(() -> traffic.reads(file.toString(), ORDERS))
        .hasMessageEndingWith("it is not UTF-8 text. Save it as UTF-8");
  }

  @Test
  void refusesWhatIsMissingHugeOrNotAFile() throws IOException {
    assertThatThrownBy(() -> traffic.reads(directory + "/none.csv", ORDERS))
        .hasMessageEndingWith("none.csv: it does not exist");
    assertThatThrownBy(() -> traffic.reads(directory.toString(), ORDERS))
        .hasMessageEndingWith("it is not a regular file");
    assertThatThrownBy(() -> traffic.reads("s3://bucket/reads.csv", ORDERS))
        .hasMessageEndingWith("not behind a URL");
    String huge = write(CLEAN + "\n".repeat(ReadTraffic.MAX_BYTES));
    assertThatThrownBy(() -> traffic.reads(huge, ORDERS))
        .hasMessageEndingWith("it is over the limit of 16 MB");
  }

  @Test
  void matchesAPathTableByItsPath() throws IOException {
    String file =
        write("table,where,reads\nfile:///w/db/t/,,1\n/w/db/T,,2\ns3://b/t/,,3\n/w/db/t,,4");
    assertThat(traffic.reads("file:" + file, TableName.parse("/w/db/t")))
        .containsExactly(new Read("", 1), new Read("", 4));
    assertThat(traffic.reads(file, TableName.parse("s3://b/t"))).containsExactly(new Read("", 3));
    assertThat(traffic.reads(file, TableName.parse("db.t"))).isEmpty();
  }

  @Test
  void parsesAgainOnlyWhenTheFileChanges() throws IOException {
    String file = write(CLEAN);
    FileTime saved = Files.getLastModifiedTime(Path.of(file));
    assertThat(traffic.reads(file, ORDERS)).isEqualTo(EXPECTED);
    Files.setLastModifiedTime(Path.of(write(CLEAN.replace("1200", "1300"))), saved);
    assertThat(traffic.reads(file, ORDERS)).isEqualTo(EXPECTED);
    Files.setLastModifiedTime(Path.of(file), FileTime.fromMillis(saved.toMillis() + 1000));
    assertThat(traffic.reads(file, ORDERS).get(0).reads()).isEqualTo(1300);
    assertThatThrownBy(() -> traffic.reads(write("broken"), ORDERS)).hasMessageContaining("header");
    assertThat(traffic.reads(write(JSON), ORDERS)).isEqualTo(EXPECTED);
  }

  private String write(String text) throws IOException {
    return Files.writeString(directory.resolve("reads.csv"), text).toString();
  }
}
