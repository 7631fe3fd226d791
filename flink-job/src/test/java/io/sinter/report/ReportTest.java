package io.sinter.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableHandle;
import io.sinter.options.JobSettings;
import io.sinter.report.ReportData.Counts;
import io.sinter.report.ReportData.HeldFile;
import io.sinter.report.ReportData.Reading;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.request.CompactionRequest;
import io.sinter.testing.InThreadStages;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
  private SqliteCatalog catalog;
  private TestTable table;

  @BeforeEach
  void create(@TempDir Path directory) {
    catalog = new SqliteCatalog(directory);
    table =
        TestTable.builder()
            .partitioned(spec -> spec.identity("region"))
            .in(catalog.catalog(), "db.t");
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  @Test
  void reportsOnATableThatWasNeverWritten() {
    ReportData reportData = collect();
    assertThat(reportData.now()).isNull();
    assertThat(reportData.readings()).isEmpty();
    assertThat(ReportPage.render(reportData))
        .contains("Healthy: under its thresholds", "not compared");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void showsWhatIsDueAndThenWhatACompactionDid(String version) {
    table.table().updateProperties().set("format-version", version).commit();
    for (int batch = 0; batch < 5; batch++) {
      table.append(table.rows(batch * 10, batch * 10 + 10, "v"));
    }
    table.deleteByEquality(2);
    table.deleteByPosition(TestTable.idIn(3));
    Set<String> untouched = table.filesOnDisk();
    assertThat(collect().scores())
        .extracting(ReportData.Score::partition)
        .containsExactlyInAnyOrder("region=eu", "region=us");
    assertThat(table.filesOnDisk()).isEqualTo(untouched);

    compact();
    ReportData reportData =
        ReportCollector.collect(
            handle(),
            JobSettings.NONE,
            StageServices.SHARED,
            new ReportCollector.Scans(1 << 30, 3));
    assertThat(reportData.scores()).isEmpty();
    assertThat(reportData.before().total())
        .extracting(Counts::dataFiles, Counts::positionDeleteFiles, Counts::equalityDeleteFiles)
        .containsExactly(10, 1, 1);
    long written = table.dataFiles().stream().mapToLong(DataFile::fileSizeInBytes).sum();
    assertThat(reportData.now().total()).isEqualTo(new Counts(2, written, 0, 0, 0));
    assertThat(reportData.budget().days()).anyMatch(day -> day.bytes() == written);
    assertThat(reportData.readings())
        .hasSize(2)
        .allMatch(reading -> reading.rows().count() == 48 && reading.scanTime().runs() == 3);
    assertThat(RowComparison.of(reportData.readings())).isEqualTo(RowComparison.SAME);
    assertThat(reportData.retained().files()).isEqualTo(12);
    assertThat(reportData.retained().bytesReplacedBySinter())
        .isEqualTo(
            untouched.stream()
                .filter(file -> file.contains("/data/"))
                .mapToLong(file -> Path.of(file).toFile().length())
                .sum());
  }

  @Test
  void raisesTheAlarmWhenASnapshotWithAReceiptChangedOneValue() {
    DataFile old = table.append(List.of(table.row(1L, "eu", "right"))).get(0);
    DataFile wrong = table.files().data(List.of(table.row(1L, "eu", "wrong"))).get(0);
    table.table().newRewrite().deleteFile(old).addFile(wrong).set("sinter.token", "x.1").commit();
    ReportData reportData = collect();
    assertThat(reportData.alerts().get(0)).contains("different rows");
    assertThat(ReportPage.render(reportData)).contains("Needs attention.", "CHANGED");
  }

  @Test
  void findsWhatOnlyATagStillHoldsAfterExpiry() {
    List<DataFile> tagged = table.append(table.rows(0, 4, "v"));
    long tag = table.snapshot().snapshotId();
    table.table().manageSnapshots().createTag("audit", tag).commit();
    table.append(table.rows(4, 8, "v"));
    compact();
    table.table().refresh();
    table.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    ReportData reportData = collect();
    assertThat(reportData.retained().largest())
        .allMatch(
            file -> file.refs().equals(List.of("tag audit")) && file.newestSnapshotId() == tag)
        .extracting(HeldFile::location)
        .containsExactlyInAnyOrderElementsOf(tagged.stream().map(DataFile::location).toList());
    assertThat(reportData.readings()).extracting(r -> r.rows().count()).containsExactly(8L, 4L);
    assertThat(RowComparison.of(reportData.readings())).isEqualTo(RowComparison.NOT_COMPARED);
  }

  @Test
  void namesTheStreamingWriterThatPinsOldFiles() {
    table.append(table.rows(0, 4, "v"));
    table.append(table.rows(4, 8, "v"));
    table.table().newAppend().set("spark.sql.streaming.queryId", "q1").commit();
    compact();
    ReportData reportData = collect();
    assertThat(reportData.retained().holders())
        .extracting(ReportData.Holder::keptFor)
        .containsExactly(List.of("Spark query q1"), List.of(), List.of());
    assertThat(ReportPage.render(reportData)).contains("Spark query q1");
  }

  @Test
  void goesOnPastFilesThatAreMissing() throws IOException {
    DataFile lost = table.append(table.rows(0, 4, "v")).get(0);
    Snapshot first = table.snapshot();
    table.append(table.rows(4, 8, "v"));
    compact();
    Files.delete(Path.of(lost.location()));
    Files.delete(Path.of(first.manifestListLocation()));
    ReportData reportData = collect();
    assertThat(reportData.notes())
        .singleElement()
        .asString()
        .contains("snapshot " + first.snapshotId());
    assertThat(reportData.alerts()).singleElement().asString().contains(lost.location());
    assertThat(reportData.readings().get(0).rows().count()).isEqualTo(8);
    assertThat(ReportPage.render(reportData)).contains("not compared");
  }

  @Test
  void leavesASnapshotUnreadThatIsOverTheLimit() {
    table.append(table.rows(0, 4, "v"));
    List<Reading> readings =
        ReportCollector.collect(
                handle(), JobSettings.NONE, StageServices.SHARED, new ReportCollector.Scans(100, 3))
            .readings();
    assertThat(readings.get(0).rows()).isNull();
    assertThat(readings.get(0).skipped())
        .isEqualTo("a scan would read over 100 B. Raise --max-scan");
  }

  @Test
  void keepsUsersTextAsTextAndLoadsNothing() {
    String markup = "\"><script>x</script>";
    DataFile file = table.files().data(List.of(table.row(1L, markup, "v"))).get(0);
    table
        .table()
        .newAppend()
        .appendFile(file)
        .set("sinter.token", "x.1")
        .set("sinter.trace", markup)
        .set("sinter.partition", markup)
        .set("sinter.strategy", markup)
        .set("sinter.digest", markup)
        .commit();
    table.table().manageSnapshots().createTag(markup, table.snapshot().snapshotId()).commit();
    table
        .table()
        .updateProperties()
        .set(JobSettings.LAST_ERROR, markup)
        .set(JobSettings.LAST_REQUEST, markup)
        .set("sinter.request." + markup, markup)
        .set("sinter.priority", markup)
        .commit();
    assertThat(ReportPage.render(collect()))
        .contains("Failing: &quot;&gt;&lt;script&gt;", "default-src")
        .doesNotContain("<script", "http:", "https:", "src=", "url(", "<link");
  }

  @Test
  void takesPercentilesByNearestRank() {
    double[] twenty = IntStream.rangeClosed(1, 20).asDoubleStream().toArray();
    assertThat(GenericScan.percentile(twenty, 95)).isEqualTo(19);
    assertThat(GenericScan.percentile(twenty, 50)).isEqualTo(10);
    assertThat(GenericScan.percentile(new double[] {1, 2, 3}, 95)).isEqualTo(3);
  }

  private void compact() {
    assertThat(
            InThreadStages.runRequest(
                    handle(), JobSettings.NONE, CompactionRequest.COMPACT, StageServices.SHARED)
                .problem())
        .isNull();
  }

  private TableHandle handle() {
    return catalog.tables().handle(table.name());
  }

  private ReportData collect() {
    return ReportCollector.collect(
        handle(), JobSettings.NONE, StageServices.SHARED, new ReportCollector.Scans(1 << 30, 0));
  }
}
