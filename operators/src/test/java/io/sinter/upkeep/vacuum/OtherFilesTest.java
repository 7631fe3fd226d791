package io.sinter.upkeep.vacuum;

import static io.sinter.upkeep.UpkeepFixtures.after;
import static io.sinter.upkeep.UpkeepFixtures.path;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.format.OutputFiles;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.register.DropTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What people keep in a table's directory beside the table. */
@Timeout(60)
class OtherFilesTest {
  private static final List<String> OTHERS =
      List.of(
          "NOTES",
          "_checkpoints/offsets/7",
          "checkpoint/commits/41",
          "checkpoint/metadata",
          "checkpoint/state/0/1.delta",
          "data-old/region=eu/a.parquet",
          "data/backup/a.parquet",
          "data/checkpoint/offsets/41",
          "data/notes.txt",
          "data/region=eu/upload.tmp",
          "exports/a.parquet",
          "exports/report.metadata.json",
          "flink/0123456789abcdef0123456789abcdef/chk-12/_metadata",
          "metadata/notes.json",
          "metadata/schemas/order.avro",
          "order.json");

  @TempDir Path directory;
  private Path home;

  /** Properties are separated by spaces, and @ is the table's location. */
  private TestTable create(String properties) {
    home = directory.resolve("t");
    TableBuilder builder = TestTable.builder().partitioned(spec -> spec.identity("region"));
    for (String property : properties.replace("@", home.toString()).split(" ", -1)) {
      String[] parts = property.split("=", 2);
      builder.property(parts[0], parts[1]);
    }
    return builder.at(home);
  }

  private List<Path> write(List<String> names) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String name : names) {
      files.add(UpkeepFixtures.write(home.resolve(name)));
    }
    return files;
  }

  /** What failed writers leave, each where the table's properties put it. */
  private List<Path> abandon(TestTable table) throws IOException {
    List<String> names = new ArrayList<>();
    DataFile data = table.files().data(table.rows(8, 9, "lost")).get(0);
    OutputFiles outputs = new OutputFiles(table.view(), "plan");
    names.add(outputs.scratch().location());
    for (FileFormat format : List.of(FileFormat.ORC, FileFormat.AVRO, FileFormat.PUFFIN)) {
      names.add(outputs.beside(data, format).location());
    }
    for (String name :
        List.of(
            "a-m0.avro",
            "snap-1-1-a.avro",
            "1-a.stats",
            "partition-stats-1-a.parquet",
            "a.metadata.json",
            "a-version-hint.temp")) {
      names.add(((HasTableOperations) table.table()).operations().metadataFileLocation(name));
    }
    List<Path> files = write(names.stream().map(name -> path(name).toString()).toList());
    files.add(path(data.location()));
    return files;
  }

  private Vacuum.Result vacuum(TestTable table, Duration wait, Duration retention) {
    return Vacuum.run(
        after(wait, table),
        new Vacuum.Options(retention, SnapshotExpiry.WRITER_RETENTION, true, 1000, true, false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "comment=plain",
        "write.data.path=@/files/new/",
        "write.data.path=@",
        "write.object-storage.enabled=true",
        "write.object-storage.enabled=true write.object-storage.partitioned-paths=false",
        "write.object-storage.enabled=true write.data.path=file:@/files"
      })
  void aVacuumDeletesOnlyWhatTheTablesWritersLeft(String properties) throws IOException {
    TestTable table = create(properties);
    table.append(table.rows(0, 4, "v"));
    List<Path> orphans = abandon(table);
    List<Path> others = write(OTHERS);

    Vacuum.Result result = vacuum(table, Duration.ofDays(10), null);

    assertThat(orphans).noneMatch(Files::exists);
    assertThat(others).allMatch(Files::exists);
    assertThat(result.orphanFiles()).isEqualTo(11);
    assertThat(result.otherFiles()).isEqualTo(16);
    assertThat(result.warnings())
        .containsExactly(
            "Left 16 files that the table's writers did not make, such as " + others.get(0));
    assertThat(table.head().ids()).hasSize(4);
  }

  @Test
  void knowsOlderHashesOnlyInATableThatAsksForObjectStorage() throws IOException {
    TestTable table = create("comment=plain");
    List<Path> hashed = write(List.of("data/2d3905f8/region=eu/a.orc", "data/_x-3Zg/a.parquet"));

    assertThat(vacuum(table, Duration.ofDays(10), null).otherFiles()).isEqualTo(2);
    table.table().updateProperties().set("write.object-storage.enabled", "true").commit();
    assertThat(vacuum(table, Duration.ofDays(10), null).orphanFiles()).isEqualTo(2);

    assertThat(hashed).noneMatch(Files::exists);
  }

  @Test
  void aForcedRunSparesACompactionsOutputWhoseNameStartsWithAHash() throws IOException {
    TestTable table =
        create("write.object-storage.enabled=true write.object-storage.partitioned-paths=false");
    Path scratch =
        UpkeepFixtures.write(path(new OutputFiles(table.view(), "plan").scratch().location()));

    vacuum(table, Duration.ofHours(2), Duration.ZERO);

    assertThat(scratch).exists();
  }

  @Test
  void aSearchOfOneDirectoryLeavesThemToo() throws IOException {
    TestTable table = create("comment=plain");
    write(OTHERS);
    OrphanFiles orphans =
        new OrphanFiles(after(Duration.ofDays(10), table)).location(home + "/exports");

    assertThat(orphans.run()).isEmpty();
    assertThat(orphans.otherFiles()).isEqualTo(2);
  }

  @Test
  void aPurgeLeavesThemAndNothingOfTheTable() throws IOException {
    TestTable table = create("write.object-storage.enabled=true");
    table.upsert(table.rows(0, 4, "v"));
    abandon(table);
    List<Path> own = write(List.of("_fsck/1/a.parquet", "data/.gone.parquet.crc"));
    List<Path> others = write(OTHERS);
    Path checksum = UpkeepFixtures.write(home.resolve("checkpoint/.metadata.crc"));
    Path empty = Files.createDirectories(home.resolve("flink/shared"));

    DropTable.Result result = DropTable.run(UpkeepFixtures.TABLES, table.name(), true, false);

    assertThat(result.warnings()).singleElement().asString().startsWith("Left 16 files");
    assertThat(table.filesOnDisk()).map(Path::of).containsExactlyInAnyOrderElementsOf(others);
    assertThat(own).noneMatch(Files::exists);
    assertThat(List.of(checksum, empty)).allMatch(Files::exists);
    assertThat(home.resolve("_fsck")).doesNotExist();
  }
}
