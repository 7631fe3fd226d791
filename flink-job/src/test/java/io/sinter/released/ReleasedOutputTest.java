package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the commands print, and what the job stores and exports, in a {@link Walkthrough}. */
class ReleasedOutputTest {
  private static Observations seen;

  @BeforeAll
  static void walk(@TempDir Path directory) throws Exception {
    seen = Walkthrough.in(directory);
  }

  @Test
  void jsonFields() throws IOException {
    ReleasedList.named("json-fields.txt").check(seen.jsonFields());
  }

  @Test
  void exitCodes() throws IOException {
    ReleasedList.named("exit-codes.txt").check(seen.exitCodes());
  }

  @Test
  void metrics() throws IOException {
    ReleasedList.named("metrics.txt").check(seen.metrics());
  }

  @Test
  void tableProperties() throws IOException {
    ReleasedList.named("table-properties.txt").check(seen.properties());
  }

  @Test
  void receipts() throws IOException {
    ReleasedList.named("receipts.txt").check(seen.receipts());
  }

  @Test
  void everyCommandWithJsonSucceedsInTheWalkthrough() throws IOException {
    assertThat(ReleasedList.named("commands.txt").entries())
        .filteredOn(entry -> entry.endsWith(" --json"))
        .isNotEmpty()
        .map(entry -> StringUtils.substringBetween(entry, "sinter ", " --json") + " exits 0")
        .isSubsetOf(seen.exitCodes());
  }
}
