package io.sinter.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.sinter.report.ReportData;
import io.sinter.snapshot.Receipt;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.StockReader;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays the demo once, then checks each step against the table that it left. */
class OrdersDemoTest {
  private static final List<String> TOLD = new ArrayList<>();
  private static SqliteCatalog catalog;
  private static OrdersDemo.Result result;
  private static Table table;
  private static List<Snapshot> snapshots;
  private static Snapshot tagged;
  private static Snapshot rewrite;

  @BeforeAll
  static void play(@TempDir Path directory) {
    catalog = new SqliteCatalog(directory);
    result = OrdersDemo.play(catalog.tables(), directory, directory.resolve("r.html"), TOLD::add);
    table = catalog.tables().load(OrdersDemo.TABLE);
    snapshots = new ArrayList<>();
    table.snapshots().forEach(snapshots::add);
    tagged = table.snapshot(OrdersDemo.TAG);
    rewrite = snapshots.stream().filter(s -> Receipt.of(s).isPresent()).findFirst().orElseThrow();
  }

  @AfterAll
  static void close() {
    catalog.close();
  }

  @Test
  void loadsOrders47To516IntoThreePartitions() {
    StockReader loaded = new StockReader(table, snapshots.get(4));
    assertOrders(loaded, LongStream.rangeClosed(47, 516), 3_307_625);
    assertThat(loaded.tasks().stream().map(task -> region(task.file())).distinct()).hasSize(3);
  }

  @Test
  void theTagStillGives397RowsThatTotal3156150() {
    assertOrders(new StockReader(table, tagged), LongStream.rangeClosed(120, 516), 3_156_150);
    assertThat(tagged.summary()).containsEntry("total-delete-files", "18");
    assertThat(result.rowsAtTag()).isEqualTo(397);
  }

  @Test
  void plansTheHotPartitionFirstThoughItIsNotTheLargest() {
    List<FileScanTask> tasks = new StockReader(table, tagged).tasks();
    assertThat(bytes(tasks, 7)).isLessThan(bytes(tasks, 8));
    assertThat(deletes(tasks, 7)).isGreaterThan(deletes(tasks, 8) + deletes(tasks, 9));
    assertThat(result.planned()).hasSize(3).startsWith("region_id=7");
    assertThat(Receipt.of(rewrite).orElseThrow().partition()).isEqualTo("region_id=7");
    assertThat(result.evidence().budget().dailyBytes()).isEqualTo(768L << 20);
    assertThat(result.evidence().budget().days()).anyMatch(day -> day.bytes() > 0);
  }

  @Test
  void rejectsTheCandidateThatOmitsADeleteAndLeavesNoneOfItsFiles() {
    // The hot partition has 117 live rows, and order 47 would make 118.
    assertThat(result.rejection()).contains("117", "118");
    Set<String> referenced =
        snapshots.stream()
            .flatMap(snapshot -> locations(new StockReader(table, snapshot).tasks()))
            .collect(Collectors.toSet());
    assertThat(new TestTable(OrdersDemo.TABLE, table).filesOnDisk())
        .filteredOn(file -> file.contains("/data/"))
        .containsExactlyInAnyOrderElementsOf(referenced);
  }

  @Test
  void commitsOverAnOrderAndADeleteThatLandedInThatPartitionMeanwhile() {
    Receipt receipt = Receipt.of(rewrite).orElseThrow();
    List<Snapshot> meanwhile =
        snapshots.subList(snapshots.indexOf(tagged) + 1, snapshots.indexOf(rewrite));
    assertThat(receipt.sourceSnapshotId()).isEqualTo(tagged.snapshotId());
    assertThat(meanwhile).extracting(Snapshot::operation).containsExactly("delete", "append");
    assertThat(meanwhile.get(0).addedDeleteFiles(table.io()))
        .extracting(OrdersDemoTest::region)
        .containsExactly(7);
    assertThat(meanwhile.get(1).addedDataFiles(table.io()))
        .extracting(OrdersDemoTest::region)
        .containsExactly(7);
    assertThat(receipt.trace()).containsExactly("conflict");
    assertThat(receipt.rebasedRows()).isEqualTo(1);
  }

  @Test
  void endsWithTheNewOrderAndWithoutTheDeletedOne() {
    assertOrders(
        new StockReader(table, table.currentSnapshot()),
        LongStream.rangeClosed(120, 517).filter(order -> order != 207),
        3_163_900);
    assertThat(TOLD).anyMatch(line -> line.contains("397 rows that total 3,163,900"));
  }

  @Test
  void reportsTheOldFilesAsRetainedByTheTag() {
    List<String> old = locations(new StockReader(table, tagged).tasks()).distinct().toList();
    ReportData.Retained retained = result.evidence().retained();
    assertThat(retained.largest())
        .filteredOn(file -> file.refs().contains("tag audit"))
        .extracting(ReportData.HeldFile::location)
        .containsExactlyInAnyOrderElementsOf(old);
    assertThat(old).hasSize(33).allSatisfy(file -> assertThat(Path.of(file)).exists());
    assertThat(result.evidence().readings())
        .extracting(reading -> reading.roles().get(0), reading -> reading.rows().count())
        .contains(tuple("current", 397L), tuple("tag audit", 397L));
    assertThat(Path.of(result.report())).content().contains("tag audit", "Unchanged", "conflict");
  }

  private static void assertOrders(StockReader reader, LongStream orders, long total) {
    List<List<Object>> rows = reader.rows();
    assertThat(rows.stream().map(row -> (Long) row.get(0)).sorted())
        .containsExactlyElementsOf(orders.boxed().toList());
    assertThat(rows.stream().mapToLong(row -> (Long) row.get(2)).sum()).isEqualTo(total);
  }

  private static Stream<String> locations(List<FileScanTask> tasks) {
    return tasks.stream()
        .flatMap(
            task -> Stream.<ContentFile<?>>concat(Stream.of(task.file()), task.deletes().stream()))
        .map(ContentFile::location);
  }

  private static int region(ContentFile<?> file) {
    return file.partition().get(0, Integer.class);
  }

  private static long bytes(List<FileScanTask> tasks, int region) {
    return tasks.stream().filter(t -> region(t.file()) == region).mapToLong(t -> t.length()).sum();
  }

  private static long deletes(List<FileScanTask> tasks, int region) {
    return tasks.stream()
        .filter(task -> region(task.file()) == region)
        .flatMap(task -> task.deletes().stream().map(ContentFile::location))
        .distinct()
        .count();
  }
}
