package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.options.JobSettings;
import io.sinter.upkeep.OwnProperties;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.UnresolvedIdentifier;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.operations.ddl.AlterDatabaseOperation;
import org.apache.flink.table.operations.ddl.AlterTableChangeOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.iceberg.catalog.Namespace;
import org.jspecify.annotations.Nullable;

/**
 * Runs Flink SQL against the configured catalog, with Sinter's procedures and Delta's spellings.
 */
@Internal
public final class SqlSession implements AutoCloseable {
  private final CatalogTables tables;
  private final Consumer<String> warnings;
  private final SqlFailures failures;
  private final SinterCatalog catalog;
  private final TableEnvironmentInternal flink;
  private final boolean streaming;

  /**
   * Connects to the catalog. A cluster starts only for a statement that needs a job.
   *
   * @param cluster Flink's settings, over these defaults: batch mode, and times in UTC
   */
  public SqlSession(
      CatalogTables tables, JobSettings options, Configuration cluster, Consumer<String> warnings) {
    this.tables = tables;
    this.warnings = warnings;
    CatalogConfig config = tables.config();
    failures = new SqlFailures(config.properties(), cluster.toMap());
    Configuration settings = new Configuration();
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    settings.set(TableConfigOptions.LOCAL_TIME_ZONE, "UTC");
    settings.addAll(cluster);
    // We wait for an INSERT ourselves: Flink's wait loses the cause when an embedded job fails.
    settings.set(TableConfigOptions.TABLE_DML_SYNC, false);
    streaming = settings.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING;
    if (streaming) {
      // All of a job's subtasks run at once, so Flink must count the slots after any SET.
      settings.removeConfig(TaskManagerOptions.NUM_TASK_SLOTS);
    }
    catalog = new SinterCatalog(config.name(), config, options);
    flink =
        (TableEnvironmentInternal)
            TableEnvironment.create(
                EnvironmentSettings.newInstance().withConfiguration(settings).build());
    flink.registerCatalog(config.name(), catalog);
    flink.useCatalog(config.name());
  }

  /** The settings of a cluster inside this process, on loopback, that has room for SQL's joins. */
  public static Configuration embedded(int parallelism) {
    Configuration conf = ExecutionEnvironments.embedded(parallelism);
    conf.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    // Each sorted shuffle takes 16 MB of it.
    MemorySize network = MemorySize.ofMebiBytes(64L * parallelism);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MIN, network);
    conf.set(TaskManagerOptions.NETWORK_MEMORY_MAX, network);
    return conf;
  }

  /** Runs one statement to its end, or throws a SinterException that says why it could not. */
  public void run(Statement statement, ResultSink sink) {
    try {
      failures.remember(statement);
      dispatch(statement.text(), sink);
    } catch (Throwable failure) {
      throw failures.explain(statement, failure);
    }
  }

  /** Every statement passes here. One that Flink cannot parse must be taken before it tries. */
  private void dispatch(String sql, ResultSink sink) throws Exception {
    if (DeltaSyntax.parseAlteration(sql).filter(this::alterOutsideCatalog).isPresent()) {
      sink.begin(List.of());
      sink.end();
      return;
    }
    NamedArguments.check(sql, catalog.procedures());
    Operation operation = flink.getParser().parse(withoutDelta(sql)).get(0);
    if (operation instanceof SetOperation set) {
      set(set);
      sink.begin(List.of());
    } else {
      Optional<TableName> target = target(operation);
      target.ifPresent(this::checkAtomicCommits);
      TableResult result = flink.executeInternal(operation);
      boolean writes =
          operation instanceof ModifyOperation || operation instanceof StatementSetOperation;
      if (writes) {
        result.await();
      }
      if (writes || result.getResultKind() == ResultKind.SUCCESS) {
        sink.begin(List.of());
      } else {
        copy(result, sink);
      }
      if (!writes) {
        target.ifPresent(this::warnOfMistakes);
      }
      if (operation instanceof AlterDatabaseOperation alter
          && alter.getCatalogName().equals(catalog.getName())) {
        JobSettings.mistakesIn(
                Namespace.of(alter.getDatabaseName()), alter.getCatalogDatabase().getProperties())
            .forEach(warnings);
      }
    }
    sink.end();
  }

  /** Flink's catalog knows no directory and no Delta table. Returns false for any other table. */
  private boolean alterOutsideCatalog(DeltaSyntax.Alteration change) {
    TableName name;
    if (change.target().table().isEmpty()) {
      name =
          TableName.parse(
              SqlTokens.unquote(change.target().arguments().getOrDefault("table", "''")));
    } else {
      CatalogManager catalogs = flink.getCatalogManager();
      ObjectIdentifier table =
          catalogs.qualifyIdentifier(UnresolvedIdentifier.of(change.target().table()));
      name =
          catalog
              .environment()
              .qualify(new TableName(table.getDatabaseName() + "." + table.getObjectName()));
      if (!table.getCatalogName().equals(catalog.getName())
          || catalogs.isTemporaryTable(table)
          || tables.deltaLocation(name).isEmpty()
          || tables.catalog().tableExists(name.identifier())) {
        return false;
      }
    }
    OwnProperties.alter(
        UpkeepTarget.open(tables, name, true, warnings), change.set(), change.reset());
    warnOfMistakes(name);
    return true;
  }

  /** One of Delta Lake's statements becomes a CALL. Any other stays as it is. */
  private String withoutDelta(String sql) {
    DeltaSyntax.Call call = DeltaSyntax.parse(sql).orElse(null);
    if (call == null || call.table().isEmpty()) {
      return call == null ? sql : call.toSql(catalog.getName(), null);
    }
    CatalogManager catalogs = flink.getCatalogManager();
    ObjectIdentifier table = catalogs.qualifyIdentifier(UnresolvedIdentifier.of(call.table()));
    if (!catalogs.isTemporaryTable(table)
        && catalogs.getCatalog(table.getCatalogName()).orElse(null) instanceof SinterCatalog) {
      return call.toSql(
          table.getCatalogName(), table.getDatabaseName() + "." + table.getObjectName());
    } else if (call.procedure().equals("delete")) {
      return sql;
    }
    throw SinterException.badInput(
        table.asSummaryString() + " is not in a catalog of type 'sinter'");
  }

  private void set(SetOperation set) {
    if (set.getKey().isEmpty() || set.getValue().isEmpty()) {
      throw SinterException.badInput("write SET 'key' = 'value'");
    }
    String key = set.getKey().get();
    if (key.equals(ExecutionOptions.RUNTIME_MODE.key())
        || key.equals(TableConfigOptions.TABLE_DML_SYNC.key())) {
      throw SinterException.badInput(
          key + " cannot change in a script. Choose the mode under flink: in the config file");
    } else if (key.startsWith(JobSettings.PREFIX)) {
      throw SinterException.badInput(key + " is a table property. Use ALTER TABLE ... SET (...)");
    }
    flink.getConfig().set(key, set.getValue().get());
  }

  private void copy(TableResult result, ResultSink sink) throws Exception {
    // A streaming query takes rows back, so each row says which kind of change it is.
    boolean changes = streaming && result.getJobClient().isPresent();
    List<String> columns = new ArrayList<>(changes ? List.of("op") : List.of());
    columns.addAll(result.getResolvedSchema().getColumnNames());
    sink.begin(columns);
    try (CloseableIterator<Row> rows = result.collect()) {
      while (rows.hasNext()) {
        Row row = rows.next();
        List<@Nullable Object> values = JsonValues.of(row);
        if (changes) {
          values.add(0, row.getKind().shortString());
        }
        sink.row(values);
        if (changes) {
          sink.flush();
        }
      }
    }
  }

  /** The table in the configured catalog that the operation creates, alters or fills. */
  private Optional<TableName> target(Operation operation) {
    ObjectIdentifier table = null;
    if (operation instanceof AlterTableChangeOperation alter) {
      table = alter.getTableIdentifier();
    } else if (operation instanceof CreateTableOperation create && !create.isTemporary()) {
      table = create.getTableIdentifier();
    } else if (operation instanceof SinkModifyOperation insert) {
      table = insert.getContextResolvedTable().getIdentifier();
    }
    return Optional.ofNullable(table)
        .filter(name -> name.getCatalogName().equals(catalog.getName()))
        .map(name -> new TableName(name.getDatabaseName() + "." + name.getObjectName()))
        .map(catalog.environment()::qualify);
  }

  private void checkAtomicCommits(TableName table) {
    String warehouse = tables.config().properties().getOrDefault("warehouse", "/");
    tables.checkAtomicCommits(table, warehouse).ifPresent(warnings);
  }

  /** Flink accepts any property, and the job would report a bad one only at its next poll. */
  private void warnOfMistakes(TableName table) {
    try {
      JobSettings.NONE.resolve(tables.handle(table).refresh()).mistakes().forEach(warnings);
    } catch (SinterException unchecked) {
      warnings.accept("Cannot check the properties of " + table + ": " + unchecked.getMessage());
    }
  }

  @Override
  public void close() {
    catalog.close();
  }
}
