package io.sinter.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.testing.SqliteCatalog;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteJdbcCatalogTest {
  @ParameterizedTest
  @ValueSource(strings = {"V0", "V1"})
  void seesAndFollowsTheCommitsOfAnotherConnection(String version, @TempDir Path directory) {
    Map<String, String> properties =
        new HashMap<>(new SqliteCatalog(directory).config().properties());
    properties.put("jdbc.schema-version", version);
    TableName name = TableName.parse("db.t");
    Schema schema = new Schema(Types.NestedField.required(1, "id", Types.LongType.get()));
    try (CatalogTables first = new CatalogTables(new CatalogConfig(properties));
        CatalogTables second = new CatalogTables(new CatalogConfig(properties))) {
      first.catalog().createTable(name.identifier(), schema);
      second.load(name);
      first.load(name).updateProperties().set("first", "1").commit();
      assertThat(second.load(name).properties()).containsKey("first");
      second.load(name).updateProperties().set("second", "2").commit();
      assertThat(first.load(name).properties()).containsKeys("first", "second");
    }
  }
}
