package io.sinter.testing;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableName;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopTables;

/** Describes a new table: by default {@link TestTable#SCHEMA}, unpartitioned, v2, Parquet. */
public final class TableBuilder {
  private static final Configuration HADOOP = new CatalogConfig(Map.of()).hadoop();

  private final Map<String, String> properties = new HashMap<>();
  private Schema schema = TestTable.SCHEMA;
  private UnaryOperator<PartitionSpec.Builder> partitioning = spec -> spec;

  TableBuilder() {
    version(2);
    property(TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "5");
    property(TableProperties.COMMIT_NUM_RETRIES, "20");
  }

  public TableBuilder version(int formatVersion) {
    return property(TableProperties.FORMAT_VERSION, String.valueOf(formatVersion));
  }

  public TableBuilder format(FileFormat format) {
    return property(TableProperties.DEFAULT_FILE_FORMAT, format.name());
  }

  public TableBuilder schema(Schema newSchema) {
    this.schema = newSchema;
    return this;
  }

  /** For example {@code partitioned(spec -> spec.identity("region"))}. */
  public TableBuilder partitioned(UnaryOperator<PartitionSpec.Builder> newPartitioning) {
    this.partitioning = newPartitioning;
    return this;
  }

  public TableBuilder property(String key, String value) {
    properties.put(key, value);
    return this;
  }

  /** Creates a path-based table in the directory. */
  public TestTable at(Path directory) {
    String location = directory.toAbsolutePath().toString();
    Table table =
        new HadoopTables(HADOOP).create(schema, spec(), SortOrder.unsorted(), properties, location);
    return new TestTable(new TableName(location), table);
  }

  /** Creates a table, named as {@code db.table}, and its database if need be. */
  public TestTable in(Catalog catalog, String name) {
    TableIdentifier identifier = TableIdentifier.parse(name);
    if (catalog instanceof SupportsNamespaces databases
        && !databases.namespaceExists(identifier.namespace())) {
      databases.createNamespace(identifier.namespace());
    }
    return new TestTable(
        TableName.of(identifier), catalog.createTable(identifier, schema, spec(), properties));
  }

  /** The first metadata of the table, for tests that bring their own catalog. */
  public TableMetadata metadata(String location) {
    return TableMetadata.newTableMetadata(schema, spec(), location, properties);
  }

  private PartitionSpec spec() {
    return partitioning.apply(PartitionSpec.builderFor(schema)).build();
  }
}
