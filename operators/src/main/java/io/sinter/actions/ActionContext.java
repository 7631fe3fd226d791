package io.sinter.actions;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.pass.PassRunner;
import io.sinter.options.JobSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Where actions find their tables and run their jobs. */
record ActionContext(
    CatalogConfig catalog, @Nullable Integer parallelism, Map<String, String> flink) {
  private static final Logger LOG = LoggerFactory.getLogger(ActionContext.class);

  /** Works on Sinter's own copy of the table, and fails with the exceptions that Iceberg uses. */
  <R> R run(Table table, BiFunction<PassRunner, TableView, R> work) {
    try (CatalogTables tables = new CatalogTables(catalog)) {
      PassRunner passRunner = new PassRunner(tables, JobSettings.NONE, parallelism, flink);
      TableView view = find(passRunner, table);
      tables.checkAtomicCommits(view.name(), view.metadata().location()).ifPresent(LOG::warn);
      R result = work.apply(passRunner, view);
      // Spark's actions commit through the caller's object, so callers expect it to be current.
      table.refresh();
      return result;
    } catch (SinterException e) {
      throw switch (e.code()) {
        case BAD_INPUT, TABLE_NOT_FOUND -> new IllegalArgumentException(e.getMessage(), e);
        case COMMIT_UNKNOWN -> new CommitStateUnknownException(e);
        default -> e;
      };
    }
  }

  private TableView find(PassRunner passRunner, Table table) {
    if (!(table instanceof BaseTable source)) {
      throw SinterException.badInput(
          "Cannot maintain " + table.name() + ": load it from its catalog");
    }
    TableOperations operations = source.operations();
    TableMetadata given = operations.current();
    for (TableName name : names(table.name(), operations)) {
      try {
        TableView found = passRunner.load(name);
        if (Objects.equals(found.metadata().uuid(), given.uuid())
            && found.metadata().location().equals(given.location())) {
          return found;
        }
      } catch (SinterException e) {
        if (e.code() != Code.TABLE_NOT_FOUND) {
          throw e;
        }
      }
    }
    throw SinterException.badInput(
        ("Cannot find table %s with UUID %s. Give SinterActions.forCatalog the properties of the"
                + " catalog that it was loaded from")
            .formatted(table.name(), given.uuid()));
  }

  /** What the table may be called. Its name starts with its catalog's, which may be anything. */
  private List<TableName> names(String fullName, TableOperations operations) {
    List<TableName> names = new ArrayList<>();
    if (operations instanceof HadoopTableOperations) {
      // Not the table's location: a copy of its directory still has the original's.
      String file = operations.current().metadataFileLocation();
      names.add(new TableName(file.substring(0, file.lastIndexOf("/metadata/"))));
    } else if (catalog.namesCatalog()) {
      String rest = fullName.substring(fullName.lastIndexOf('/') + 1);
      for (int dot = rest.indexOf('.'); dot >= 0; dot = rest.indexOf('.', dot + 1)) {
        names.add(new TableName(rest.substring(dot + 1)));
      }
      if (fullName.contains("/")) {
        names.add(0, new TableName(rest));
      }
    }
    return names;
  }

  /** Flink's options may be credentials. */
  @Override
  public String toString() {
    return catalog.toString();
  }
}
