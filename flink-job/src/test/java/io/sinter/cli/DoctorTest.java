package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.DeltaTestTable;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class DoctorTest {
  @TempDir Path directory;

  private static List<String> failed(CommandRun run) throws IOException {
    assertThat(run.code()).as(run.out()).isOne();
    return run.json()
        .get("checks")
        .valueStream()
        .filter(check -> check.get("outcome").asText().equals("failed"))
        .map(check -> check.get("check").asText() + ": " + check.get("remedy").asText())
        .toList();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files.sorted().toList();
    }
  }

  @Test
  void goodTablesPassAndNothingIsLeft() throws IOException {
    TestTable table = TestTable.builder().at(directory.resolve("lake/iceberg"));
    table.append(table.rows(0, 3, "v"));
    new DeltaTestTable(directory.resolve("lake/delta")).append("eu", 0, 3);
    List<Path> before = files();

    JsonNode checks =
        CommandRun.of(new String[] {"doctor", directory + "/lake/*"}, "--json")
            .assertDone()
            .json()
            .get("checks");

    assertThat(checks.findValuesAsText("check"))
        .contains("jars", "catalog", "store", "write", "heap", "disk");
    assertThat(checks)
        .filteredOn(check -> check.get("check").asText().equals("write"))
        .singleElement()
        .asString()
        .contains("2 of 2 tables");
    assertThat(files()).isEqualTo(before);
  }

  @Test
  void aCatalogThatIsNotThereIsNotMade() throws IOException {
    assertThat(
            failed(
                CommandRun.of(
                    new String[] {"doctor"},
                    "--json",
                    "--catalog=warehouse=" + directory.resolve("none"))))
        .singleElement()
        .asString()
        .startsWith("catalog: ");
    assertThat(files()).containsExactly(directory);
  }

  @Test
  void aStoreThatCannotBeReadFails() throws IOException {
    TestTable table = TestTable.builder().at(directory.resolve("orders"));
    table.append(table.rows(0, 3, "v"));
    Files.delete(Path.of(table.snapshot().manifestListLocation().replaceFirst("^file:", "")));

    assertThat(failed(CommandRun.of(new String[] {"doctor", table.name().text()}, "--json")))
        .singleElement()
        .asString()
        .startsWith("store: ");
  }

  @ParameterizedTest
  @CsvSource({
    "uri=jdbc:none:x, driver",
    "catalog-type=hive, Hive metastore",
    "catalog-impl=org.example.None, spelling"
  })
  void aMissingJarIsNamed(String property, String remedy) throws IOException {
    assertThat(failed(CommandRun.of(new String[] {"doctor"}, "--json", "--catalog=" + property)))
        .singleElement()
        .asString()
        .contains("jars: ", remedy);
  }

  @Test
  void theVersionsAndTheCompletionsArePrinted() {
    assertThat(CommandRun.of(new String[] {"--version"}).assertDone().out())
        .containsPattern("^Sinter \\d.*\\RFlink \\d.*\\RIceberg \\d");
    assertThat(CommandRun.of(new String[] {"completion"}).assertDone().out())
        .contains("complete -F", "--zorder-by");
  }
}
