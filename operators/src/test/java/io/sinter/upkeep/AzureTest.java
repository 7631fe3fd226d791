package io.sinter.upkeep;

import static io.sinter.upkeep.AzureLikeIO.CONTAINER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.io.DirectoryListing;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.register.DropTable;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Upkeep on a store that lists relative names, and keeps quiet about what it did not delete. */
@Timeout(60)
class AzureTest {
  private static final String HOME = CONTAINER + "/warehouse/db/t";
  private static final String STRAY = HOME + "/data/stray.parquet";

  @TempDir Path directory;
  private CatalogTables tables;
  private TestTable table;
  private String replaced;

  private void create(Map<String, String> more, String dataPath) throws IOException {
    Map<String, String> config = new HashMap<>(more);
    config.put(CatalogConfig.TYPE, "jdbc");
    config.put("uri", "jdbc:sqlite:" + directory.resolve("catalog.db"));
    config.put("warehouse", CONTAINER + "/warehouse");
    config.put("io-impl", AzureLikeIO.class.getName());
    config.put(AzureLikeIO.ROOT, directory.toString());
    tables = new CatalogTables(new CatalogConfig(config));
    table =
        TestTable.builder()
            .property("write.data.path", dataPath)
            .property("write.metadata.path", HOME + "/meta")
            .in(tables.catalog(), "db.t");
    replaced = table.append(table.rows(0, 5, "v")).get(0).location();
    table.foreignRewrite(file -> true).commit();
    UpkeepFixtures.write(local(STRAY));
  }

  private void create() throws IOException {
    create(Map.of(), HOME + "/data");
  }

  @AfterEach
  void close() {
    AzureLikeIO.LEASED.clear();
    tables.close();
  }

  private Path local(String location) {
    return Path.of(directory.toString(), location.replaceFirst("abfss?://[^/]*", ""));
  }

  private Vacuum.Result vacuum(boolean dryRun) {
    return Vacuum.run(
        UpkeepFixtures.target(Duration.ofDays(10), tables.handle(table.name())),
        new Vacuum.Options(null, SnapshotExpiry.WRITER_RETENTION, true, 1000, false, dryRun));
  }

  @Test
  void vacuumsWhetherOrNotWritersSpelledTheSchemeWithTls() throws IOException {
    create(Map.of(), HOME.replace("abfss", "abfs") + "/data");
    Path manifest = UpkeepFixtures.write(local(HOME + "/meta/a-m0.avro"));
    Path neighbour = UpkeepFixtures.write(local(HOME + "2/data/stray.parquet"));

    assertThat(vacuum(true).files()).contains(replaced, STRAY);
    assertThat(vacuum(false).describe())
        .isEqualTo("db.t: expired 1 snapshot, and deleted 3 unused files and 2 orphans");

    assertThat(List.of(local(replaced), local(STRAY), manifest)).noneMatch(Files::exists);
    assertThat(neighbour).exists();
    assertThat(table.head().ids()).containsExactly(0L, 1L, 2L, 3L, 4L);
  }

  @Test
  void failsWhileAFileIsStillThereAndDeletesTheRest() throws IOException {
    create();
    AzureLikeIO.LEASED.add(replaced);

    assertThatThrownBy(() -> vacuum(false))
        .hasMessageStartingWith("Cannot delete 1 of 3 unused files, such as " + replaced);
    assertThatThrownBy(() -> vacuum(false))
        .hasMessageStartingWith("Cannot delete 1 of 2 unused files, such as " + replaced);
    assertThat(local(STRAY)).doesNotExist();

    AzureLikeIO.LEASED.clear();
    assertThat(vacuum(false).orphanFiles()).isEqualTo(1);
    assertThat(local(replaced)).doesNotExist();
  }

  @Test
  void aPurgeSaysWhatStayed() throws IOException {
    create();
    AzureLikeIO.LEASED.add(STRAY);

    assertThatThrownBy(() -> DropTable.run(tables, table.name(), true, false))
        .hasMessageStartingWith("Cannot delete 1 of 11 unused files, such as " + STRAY);

    assertThat(local(HOME + "/meta")).isEmptyDirectory();
    assertThat(local(HOME + "/data").toFile().list()).containsExactly("stray.parquet");
  }

  @Test
  void aStoreThatIsSetToDeleteNothingIsNoFailure() throws IOException {
    create(Map.of("s3.delete-enabled", "false"), HOME + "/data");
    DirectoryListing.of(table.table().io(), HOME)
        .forEach(file -> AzureLikeIO.LEASED.add(file.location()));

    Vacuum.Result result = vacuum(false);

    assertThat(result.describe())
        .isEqualTo("db.t: expired 1 snapshot, and deleted 0 unused files and 0 orphans");
    assertThat(result.warnings())
        .containsExactly(
            "Left 3 unused files for the store to delete, since s3.delete-enabled is false",
            "Left 1 orphan for the store to delete, since s3.delete-enabled is false");
  }
}
