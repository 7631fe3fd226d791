package io.sinter.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableName;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.register.RegisterTable;
import io.sinter.upkeep.vacuum.SnapshotExpiry;
import io.sinter.upkeep.vacuum.Vacuum;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table with two names, where one's files look like orphans to the other. */
@Timeout(60)
class ForkedTableTest {
  @TempDir Path directory;
  private SqliteCatalog catalog;
  private TestTable byPath;

  @BeforeEach
  void create() {
    catalog = new SqliteCatalog(directory);
    byPath = TestTable.builder().at(directory.resolve("t"));
    byPath.append(byPath.rows(0, 5, "v"));
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private TestTable register(String as, String source) {
    TableName name = new TableName(as);
    RegisterTable.run(catalog.tables(), name, source, false);
    return new TestTable(name, catalog.tables().load(name));
  }

  private static String metadataFile(TestTable table) {
    return ((BaseTable) table.table()).operations().current().metadataFileLocation();
  }

  private static void touch(TestTable table) {
    table.table().updateProperties().set("by", table.name().text()).commit();
  }

  private Vacuum.Result vacuum(TestTable table) {
    return Vacuum.run(
        UpkeepFixtures.target(Duration.ofDays(10), catalog.tables().handle(table.name())),
        new Vacuum.Options(null, SnapshotExpiry.WRITER_RETENTION, true, 1000, false, false));
  }

  private void assertRefused(TestTable stale) {
    Set<String> before = stale.filesOnDisk();
    assertThatThrownBy(() -> vacuum(stale)).hasMessageContaining("in use under another name");
    assertThat(stale.filesOnDisk()).isEqualTo(before);
  }

  @Test
  void aDirectoryIsRefusedOnceItHasGoneOnInACatalogThoughItsOwnCommitIsTheNewest() {
    TestTable registered = register("db.t", byPath.name().text());
    registered.append(registered.rows(5, 9, "v"));
    assertRefused(byPath);

    touch(byPath);

    assertRefused(byPath);
  }

  @Test
  void aRegisteredNameIsRefusedWhileWritersStillUseTheDirectory() {
    TestTable registered = register("db.t", byPath.name().text());

    byPath.append(byPath.rows(5, 9, "v"));

    assertRefused(registered);
  }

  @ParameterizedTest
  @ValueSource(strings = {"00007", "100007"})
  void theOldNameOfATableThatMovedToAnotherCatalogIsRefused(String version) throws IOException {
    Path file = Path.of(metadataFile(byPath));
    Path numbered = Files.copy(file, file.resolveSibling(version + "-a.metadata.json"));
    TestTable stale = register("db.stale", numbered.toString());
    TestTable moved = register("db.moved", numbered.toString());
    moved.append(moved.rows(5, 7, "v"));
    moved.append(moved.rows(7, 9, "v"));
    assertRefused(stale);

    touch(stale);

    assertRefused(stale);
    assertThat(vacuum(moved).expiredSnapshots()).isEqualTo(2);
    assertThat(moved.head().ids()).hasSize(9);
  }
}
