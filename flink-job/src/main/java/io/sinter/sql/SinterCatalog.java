package io.sinter.sql;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.compat.flink.UncachedFlinkCatalog;
import io.sinter.options.JobSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.procedures.Procedure;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.flink.CatalogLoader;

/** Iceberg's Flink catalog, with Sinter's operations as procedures in {@code sys}. */
final class SinterCatalog extends UncachedFlinkCatalog {
  private static final String SYS = "sys";

  private final ProcedureEnvironment environment;
  private final Map<String, Procedure> procedures = new HashMap<>();

  /** The settings are for the procedures that rewrite files. */
  SinterCatalog(String name, CatalogConfig config, JobSettings settings) {
    super(
        name,
        config.properties().getOrDefault("default-database", "default"),
        baseNamespace(config),
        new Loader(config));
    this.environment =
        new ProcedureEnvironment(new CatalogTables(config), baseNamespace(config), settings);
    procedures.putAll(UpkeepProcedures.all(environment));
    procedures.putAll(RewriteProcedures.all(environment));
  }

  private static Namespace baseNamespace(CatalogConfig config) {
    return Namespace.of(
        StringUtils.split(config.properties().getOrDefault("base-namespace", ""), '.'));
  }

  ProcedureEnvironment environment() {
    return environment;
  }

  Map<String, Procedure> procedures() {
    return procedures;
  }

  @Override
  public List<String> listProcedures(String database) {
    return database.equalsIgnoreCase(SYS)
        ? procedures.keySet().stream().sorted().toList()
        : List.of();
  }

  @Override
  public Procedure getProcedure(ObjectPath path) throws ProcedureNotExistException {
    Procedure procedure = procedures.get(path.getObjectName().toLowerCase(Locale.ROOT));
    if (procedure == null || !path.getDatabaseName().equalsIgnoreCase(SYS)) {
      throw new ProcedureNotExistException(getName(), path);
    }
    return procedure;
  }

  @Override
  public void close() {
    CatalogTables tables = environment.tables();
    try (tables) {
      super.close();
    }
  }

  /** Opens the same catalog, with the same Hadoop settings, as every other command. */
  private record Loader(CatalogConfig config) implements CatalogLoader {
    @Override
    public Catalog loadCatalog() {
      return new CatalogTables(config).catalog();
    }

    @Override
    public CatalogLoader clone() {
      return this;
    }
  }
}
