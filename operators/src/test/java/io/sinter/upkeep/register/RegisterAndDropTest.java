package io.sinter.upkeep.register;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableName;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class RegisterAndDropTest {
  private static final TableName NAME = new TableName("db.orders");

  @TempDir Path directory;
  private SqliteCatalog catalog;

  @BeforeEach
  void open() {
    catalog = new SqliteCatalog(directory);
  }

  @AfterEach
  void close() {
    catalog.close();
  }

  private RegisterTable.Result register(String location) {
    return RegisterTable.run(catalog.tables(), NAME, location, false);
  }

  @Test
  void aDroppedTableCanBeRegisteredAgainFromItsDirectory() {
    TestTable table = TestTable.builder().in(catalog.catalog(), NAME.text());
    table.append(table.rows(0, 5, "v"));
    String location = table.table().location();

    DropTable.run(catalog.tables(), NAME, false, false);
    RegisterTable.run(catalog.tables(), NAME, location, true);
    assertThat(catalog.catalog().tableExists(NAME.identifier())).isFalse();

    assertThat(register(location).registered()).isTrue();
    assertThat(new TestTable(NAME, catalog.tables().load(NAME)).head().ids()).hasSize(5);
    assertThat(register(location).registered()).isFalse();
    String other = TestTable.builder().at(directory.resolve("other")).name().text();
    assertThatThrownBy(() -> register(other)).hasMessageContaining("another table has that name");
  }

  @Test
  void twoTablesInOneDirectoryAreNeitherGuessedAtNorPurgedTogether() {
    TestTable first = TestTable.builder().in(catalog.catalog(), NAME.text());
    first.append(first.rows(0, 5, "v"));
    String location = first.table().location();
    String metadata = catalog.tables().load(NAME).operations().current().metadataFileLocation();
    DropTable.run(catalog.tables(), NAME, false, false);
    TestTable second = TestTable.builder().in(catalog.catalog(), NAME.text());
    DataFile own = second.append(second.rows(5, 6, "v")).get(0);

    assertThatThrownBy(() -> register(location)).hasMessageContaining("Cannot tell which metadata");
    assertThat(DropTable.run(catalog.tables(), NAME, true, false).warnings())
        .singleElement()
        .asString()
        .contains("another table's");

    assertThat(UpkeepFixtures.path(own.location())).doesNotExist();
    register(metadata);
    assertThat(new TestTable(NAME, catalog.tables().load(NAME)).head().ids()).hasSize(5);
  }

  @Test
  void aPurgeTakesTheDirectoryButNoImportedFile() throws IOException {
    TestTable table = TestTable.builder().at(directory.resolve("t"));
    table.upsert(table.rows(0, 5, "v"));
    DataFile imported =
        TestTable.builder().at(directory.resolve("t2")).files().data(table.rows(5, 9, "v")).get(0);
    table.table().newAppend().appendFile(imported).commit();
    UpkeepFixtures.write(directory.resolve("t/data/stray"));
    int files = table.filesOnDisk().size();

    assertThatThrownBy(() -> DropTable.run(catalog.tables(), table.name(), false, false))
        .hasMessageContaining("Use --purge");
    assertThat(DropTable.run(catalog.tables(), table.name(), true, true).deletedFiles())
        .isEqualTo(files);
    assertThat(table.filesOnDisk()).hasSize(files);
    DropTable.run(catalog.tables(), table.name(), true, false);

    assertThat(directory.resolve("t")).doesNotExist();
    assertThat(UpkeepFixtures.path(imported.location())).exists();
  }

  @Test
  void aDamagedDeltaLogIsNeitherLoadedNorRegistered() throws IOException {
    UpkeepFixtures.write(directory.resolve("delta/_delta_log/00000000000000000000.json"));
    String location = directory.resolve("delta").toString();

    assertThatThrownBy(() -> catalog.tables().load(new TableName(location)))
        .hasMessageContaining("Cannot read version 0");
    assertThatThrownBy(() -> register(location)).hasMessageContaining("Cannot read version 0");
  }
}
