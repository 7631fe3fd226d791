package io.sinter.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTablesTest {
  @TempDir Path directory;

  @Test
  void patternsMatchWithinAndAcrossDatabases() {
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      for (String name : new String[] {"db.orders", "db.users", "dbx.orders", "a.b.deep"}) {
        TestTable.builder().in(catalog.catalog(), name);
      }
      assertThat(matching(catalog, "db.*")).containsExactlyInAnyOrder("db.orders", "db.users");
      assertThat(matching(catalog, "*.ord*")).containsExactlyInAnyOrder("db.orders", "dbx.orders");
      assertThat(matching(catalog, "*")).hasSize(4).contains("a.b.deep");
      assertThat(matching(catalog, "later.*")).isEmpty();
    }
  }

  private static String[] matching(SqliteCatalog catalog, String pattern) {
    return catalog.tables().matching(TableName.parse(pattern)).stream()
        .map(TableName::text)
        .toArray(String[]::new);
  }

  @Test
  void aHandleFollowsATableThatIsCreatedAnew() {
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      TableHandle handle =
          catalog.tables().handle(TestTable.builder().in(catalog.catalog(), "db.t").name());
      String before = handle.refresh().uuid();

      catalog.catalog().dropTable(TableIdentifier.parse("db.t"));
      assertThatThrownBy(handle::refresh).hasMessageStartingWith("Cannot find table db.t");

      TestTable.builder().in(catalog.catalog(), "db.t");
      assertThat(handle.refresh().uuid()).isNotEqualTo(before);
    }
  }

  @Test
  void aPathTableIsWrittenOnlyWhereRenamingIsAtomic() {
    CatalogTables tables = new CatalogTables(new CatalogConfig(Map.of()));
    TableName path = new TableName("/t");

    assertThat(tables.checkAtomicCommits(path, "hdfs://namenode/t")).isEmpty();
    assertThat(tables.checkAtomicCommits(path, "/t")).get().asString().contains("not atomic");
    assertThat(tables.checkAtomicCommits(new TableName("db.t"), "s3://bucket/t")).isEmpty();
    assertThatThrownBy(() -> tables.checkAtomicCommits(path, "s3a://bucket/t"))
        .hasMessageContaining("not atomic on s3a");
  }

  @Test
  void anErrorNeverQuotesACredential() {
    CatalogConfig config =
        new CatalogConfig(
            Map.of(
                "catalog-type", "jdbc",
                "warehouse", directory.toString(),
                "uri", "jdbc:nodriver://ann:hunter22@localhost/db?user=ann&password=swordfish",
                "credential", "client:topsecret"));

    assertThatThrownBy(() -> new CatalogTables(config).catalog())
        .hasMessageContaining("Cannot reach catalog sinter")
        .hasMessageContaining("No suitable driver")
        .hasMessageNotContainingAny("hunter22", "swordfish")
        .hasNoCause();
    assertThat(config.describe(new IllegalStateException("rejected topsecret")).message())
        .isEqualTo("rejected ****");
    assertThat(config).hasToString("catalog sinter");
  }

  @Test
  void aLongMessageIsNotCutInsideASecret() {
    CatalogConfig config = new CatalogConfig(Map.of("token", "first-half-second-half"));

    for (int before = 1470; before < 1500; before++) {
      String text = "x".repeat(before) + " first-half-second-half and more";
      assertThat(config.describe(new IllegalStateException(text)).message())
          .doesNotContain("first")
          .hasSizeLessThanOrEqualTo(1500);
    }
  }
}
