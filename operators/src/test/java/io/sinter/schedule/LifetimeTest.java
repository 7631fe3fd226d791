package io.sinter.schedule;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.options.JobSettings;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that expire, and recovery points, in the continuous job. */
@Timeout(60)
class LifetimeTest extends DrivenTable {
  private static final Map<String, String> TTL = Map.of("row-ttl", "90d", "row-ttl-column", "TS");

  private void create(Type type, TableBuilder builder) {
    table =
        builder
            .schema(new Schema(required(1, "id", Types.LongType.get()), optional(2, "ts", type)))
            .at(directory);
  }

  private Record row(long id, Duration age) {
    OffsetDateTime time =
        Instant.now().minus(age).truncatedTo(ChronoUnit.MICROS).atOffset(ZoneOffset.UTC);
    String type = table.table().schema().findType("ts").toString();
    return table.row(
        id,
        type.equals("date")
            ? time.toLocalDate()
            : type.contains("tz") ? time : time.toLocalDateTime());
  }

  private void appendAges() {
    table.append(List.of(row(1, Duration.ofDays(400)), row(2, Duration.ofDays(92))));
    table.append(
        List.of(
            row(3, Duration.ofDays(92)),
            row(4, Duration.ofDays(90).minusMinutes(5)),
            table.row(5L)));
    table.append(List.of(table.row(6L)));
  }

  private String lastError() {
    return table.table().properties().getOrDefault(JobSettings.LAST_ERROR, "");
  }

  @ParameterizedTest
  @CsvSource({"timestamptz, 2", "timestamp, 3", "date, 2", "timestamptz_ns, 3", "timestamp_ns, 3"})
  void oldRowsGoAndNullsStay(String type, int version) {
    create(Types.fromPrimitiveString(type), TestTable.builder().version(version));
    appendAges();
    ContinuousDriver driver = driver(TTL);

    driver.decide();

    assertThat(table.head().ids()).containsExactly(4L, 5L, 6L);
    assertThat(table.dataFiles()).hasSize(2);
    assertThat(table.snapshot().operation()).isEqualTo(DataOperations.DELETE);
    ahead = Duration.ofDays(2);
    driver.decide();
    assertThat(table.head().ids()).containsExactly(5L, 6L);
  }

  @Test
  void anOldPartitionGoesUnreadAndTheNullPartitionStays() throws IOException {
    create(Types.TimestampType.withZone(), TestTable.builder().partitioned(spec -> spec.day("ts")));
    DataFile old = table.append(List.of(row(1, Duration.ofDays(400)))).get(0);
    table.append(List.of(table.row(2L)));
    Files.writeString(Path.of(old.location()), "unreadable");

    driver(TTL).decide();

    assertThat(table.head().ids()).containsExactly(2L);
  }

  @Test
  void onVersionOneOnlyWholeFilesGo() {
    create(Types.DateType.get(), TestTable.builder().version(1));
    appendAges();

    driver(TTL).decide();

    assertThat(table.head().ids()).containsExactly(3L, 4L, 5L, 6L);
  }

  @Test
  void noPropertyStartsOrShortensALifetime() {
    create(
        Types.DateType.get(),
        TestTable.builder()
            .property("sinter.row-ttl", "1d")
            .property("sinter.ROW-TTL-column", "ts"));
    appendAges();

    driver(Map.of()).decide();
    assertThat(table.head().ids()).hasSize(6);
    assertThat(lastError()).contains("only the job's configuration can make rows expire");

    driver(TTL).decide();
    assertThat(table.head().ids()).containsExactly(4L, 5L, 6L);
  }

  @ParameterizedTest
  @CsvSource({"id, column 'id' is long", "tss, Did you mean 'ts'"})
  void aColumnThatDoesNotFitDeletesNothing(String column, String cause) {
    create(Types.DateType.get(), TestTable.builder());
    appendAges();

    driver(Map.of("row-ttl", "90d", "row-ttl-column", column)).decide();

    assertThat(table.head().ids()).hasSize(6);
    assertThat(lastError()).contains(cause);
  }

  @Test
  void recoveryPointsFollowTheScheduleAcrossRestartsAndExpire() {
    table =
        TestTable.builder()
            .property("sinter.tag-interval", "1d")
            .property("sinter.tag-retention", "36h")
            .at(directory);
    table.append(table.rows(0, 2, "v"));
    long first = table.snapshot().snapshotId();
    table.table().manageSnapshots().createTag("sinter-mine", first).commit();
    // The head is older than the retention when it is tagged.
    ahead = Duration.ofDays(10);
    driver(Map.of()).decide();
    table.append(table.rows(2, 4, "v"));
    driver(Map.of()).decide();
    assertThat(tags()).containsExactly(first);

    ahead = Duration.ofDays(11).plusMinutes(1);
    driver(Map.of("vacuum-interval", "1d", "vacuum-retention", "1d")).decide();
    long second = table.snapshot().snapshotId();
    assertThat(tags()).containsExactly(first, second);

    ahead = Duration.ofDays(12).plusMinutes(2);
    driver(Map.of()).decide();
    assertThat(tags()).containsExactly(second, second);
    assertThat(table.table().refs()).containsKey("sinter-mine");
  }

  private List<Long> tags() {
    return new TreeMap<>(table.table().refs())
        .entrySet().stream()
            .filter(ref -> ref.getKey().matches("sinter-\\d{8}T\\d{6}Z"))
            .map(ref -> ref.getValue().snapshotId())
            .toList();
  }
}
