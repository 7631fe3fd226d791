package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables that the first release wrote, as {@code released/format-1/README.md} describes. A failure
 * here is a break of what users have stored: change neither the tables nor the values.
 */
class ReleasedFormat1Test {
  private static final List<List<Object>> ORDERS =
      List.of(
          List.of(1L, "eu", "auger"),
          List.of(3L, "eu", "chisel"),
          List.of(4L, "eu", "drill"),
          List.of(5L, "eu", "easel"),
          List.of(6L, "us", "flange"),
          List.of(7L, "us", "gauge"),
          List.of(8L, "us", "hinge"),
          List.of(9L, "eu", "ink"));
  private static final List<List<Object>> EVENTS =
      List.of(List.of(1L, "opened"), List.of(2L, "closed"), List.of(3L, "opened"));
  private static final String MISSPELT =
      "Unknown option 'sinter.min-imput-files'. Did you mean 'sinter.min-input-files'?";

  private StoredLake lake;

  @BeforeEach
  void unpack(@TempDir Path directory) throws IOException {
    lake = StoredLake.unpack("format-1", directory);
  }

  @Test
  void theRowsAreThere() {
    assertThat(lake.rows("db.orders")).isEqualTo(ORDERS);
    assertThat(lake.rows("db.events")).isEqualTo(EVENTS);
    assertThat(lake.sinter("fsck", "db.orders").get("findings")).isEmpty();
    assertThat(lake.sinter("fsck", "db.events").get("findings")).isEmpty();
  }

  @Test
  void statusShowsTheOptionsAndTheNotesOfTheJob() {
    JsonNode orders = lake.sinter("status", "db.orders").at("/tables/0");
    JsonNode events = lake.sinter("status", "db.events").at("/tables/0");

    assertThat(values(orders, "enabled")).isEqualTo("true");
    assertThat(values(orders.get("budget"), "daily_bytes spent_bytes")).isEqualTo("805306368|0");
    assertThat(orders.get("warnings")).map(JsonNode::asText).containsExactly(MISSPELT);
    assertThat(each(orders.get("requests"), "id request"))
        .containsExactly("reclaim|purge where region = 'eu'");
    assertThat(
            values(orders.get("last_request"), "id request result commits bytes_written finished"))
        .isEqualTo("first|compact|done|1|1504|2025-01-31T06:10:04.500810081Z");
    assertThat(values(orders.get("last_error"), "code since message"))
        .isEqualTo("bad-input|2025-01-31T06:10:03Z|" + MISSPELT);
    assertThat(values(orders.get("last_commit"), "snapshot_id strategy bytes_written attempts"))
        .isEqualTo("1384113915081349107|merge|1504|1");
    assertThat(values(events, "enabled state warnings")).isEqualTo("false|paused|[]");
  }

  @Test
  void theReportShowsTheReceiptsAndTheSpending() {
    JsonNode report = lake.sinter("report", "db.orders");

    assertThat(
            each(
                report.get("commits"),
                "sequence_number strategy source_sequence_number partition score live_rows"
                    + " dead_rows gate_digest bytes_read bytes_written rebased_rows trace"))
        .containsExactly(
            "10|merge|9|region=eu|700.541|3|2|91a1892da321fbe5|7326|1504|0|[]",
            "6|convert|5|region=eu|2.577984E-4|4|1|3c6ef3731de363bc|4902|1456|0|[]",
            "4|rewrite|3|region=us|1843.3994|2|1|54f8e43d48a11556|8175|959|0|[]",
            "2|retire|1||0.0|0|0|0000000000000000|0|0|0|[]");
    assertThat(each(report.get("history"), "sequence_number by_sinter"))
        .hasSize(11)
        .filteredOn(point -> point.endsWith("true"))
        .containsExactly("2|true", "4|true", "6|true", "10|true");
    assertThat(each(report.at("/budget/days"), "day bytes")).contains("2025-01-31|3919");
    assertThat(values(report.get("last_request"), "id result")).isEqualTo("first|done");
    assertThat(report.get("alerts")).map(JsonNode::asText).containsExactly(MISSPELT);
    assertThat(values(report.at("/readings/0/rows"), "count digest"))
        .isEqualTo("8|986fdc87e03cc61c");
  }

  @Test
  void theJobCarriesOutThePendingRequest() throws Exception {
    Table orders = lake.table("db.orders");
    String lastError = orders.properties().get("sinter.last-error");
    JsonNode result;

    try (ContinuousJob job = new ContinuousJob()) {
      lake.sinter(job.command());
      result = ContinuousJob.awaitRequest(orders, "reclaim");
    }

    orders.refresh();
    assertThat(values(result, "id result")).isEqualTo("reclaim|done");
    assertThat(orders.currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    assertThat(lake.rows("db.orders")).isEqualTo(ORDERS);
    assertThat(orders.properties())
        .as("an error that still stands keeps the time it began")
        .containsEntry("sinter.last-error", lastError);
    assertThat(orders.snapshots())
        .as("the stored checkpoint is within its interval, so the job makes no other")
        .filteredOn(each -> "checkpoint".equals(each.summary().get("sinter.operation")))
        .hasSize(1);
  }

  @Test
  void bothTablesCompactFurther() {
    JsonNode orders = lake.sinter("compact", "db.orders", "--set", "rewrite-all=true");
    JsonNode events = lake.sinter("purge", "db.events");

    assertThat(values(orders, "data_files_removed data_files_added")).isEqualTo("5|2");
    assertThat(values(events, "data_files_removed delete_files_removed")).isEqualTo("1|1");
    assertThat(lake.rows("db.orders")).isEqualTo(ORDERS);
    assertThat(lake.rows("db.events")).isEqualTo(EVENTS);
  }

  /** The named fields' values, with bars between them. */
  private static String values(JsonNode object, String fields) {
    return Stream.of(fields.split(" "))
        .map(object::required)
        .map(value -> value.isTextual() ? value.asText() : value.toString())
        .collect(Collectors.joining("|"));
  }

  private static List<String> each(JsonNode array, String fields) {
    return array.valueStream().map(element -> values(element, fields)).toList();
  }
}
