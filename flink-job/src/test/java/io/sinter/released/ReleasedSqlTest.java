package io.sinter.released;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.SqliteCatalog;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The catalog's type and its procedures, as Flink finds them, and Delta Lake's spellings. */
class ReleasedSqlTest {
  private static final ClassLoader LOADER = ReleasedSqlTest.class.getClassLoader();

  @TempDir Path directory;

  @Test
  void catalogTypesAndProcedures() throws Exception {
    List<String> entries = new ArrayList<>();
    try (SqliteCatalog sqlite = new SqliteCatalog(directory)) {
      for (CatalogFactory factory : ownFactories()) {
        entries.add("catalog type " + factory.factoryIdentifier());
        Catalog catalog =
            factory.createCatalog(
                new FactoryUtil.DefaultCatalogContext(
                    "lake", sqlite.config().properties(), new Configuration(), LOADER));
        for (String name : catalog.listProcedures("sys")) {
          for (Method method :
              catalog.getProcedure(new ObjectPath("sys", name)).getClass().getMethods()) {
            if (method.getName().equals("call")) {
              describe("sys." + name, method, entries);
            }
          }
        }
        catalog.close();
      }
    }

    ReleasedList.named("sql-procedures.txt").check(entries);
  }

  private static List<CatalogFactory> ownFactories() {
    return ServiceLoader.load(Factory.class).stream()
        .filter(each -> each.type().getName().startsWith("io.sinter."))
        .filter(each -> CatalogFactory.class.isAssignableFrom(each.type()))
        .map(each -> (CatalogFactory) each.get())
        .toList();
  }

  /** One entry says what is required, since one more required argument breaks every caller. */
  private static void describe(String name, Method call, List<String> entries) {
    List<String> required = new ArrayList<>();
    Parameter[] parameters = call.getParameters();
    // The first is Flink's context.
    for (int i = 1; i < parameters.length; i++) {
      ArgumentHint hint = parameters[i].getAnnotation(ArgumentHint.class);
      String type = parameters[i].getType().getSimpleName() + " " + hint.type().value();
      entries.add("%s argument %d %s %s".formatted(name, i, hint.name(), type).strip());
      if (!hint.isOptional()) {
        required.add(hint.name());
      }
    }
    entries.add(name + " requires " + required);
    String row = call.getAnnotation(DataTypeHint.class).value();
    int position = 1;
    for (RowType.RowField column : ((RowType) LogicalTypeParser.parse(row, LOADER)).getFields()) {
      entries.add(
          "%s column %d %s %s".formatted(name, position++, column.getName(), column.getType()));
    }
  }

  /** A grammar cannot be listed, so this runs the listed statements. Add a new form by hand. */
  @Test
  void statements() throws IOException {
    ReleasedList list = ReleasedList.named("sql-statements.txt");
    List<String> statements = List.copyOf(list.entries());
    try (SqliteCatalog catalog = new SqliteCatalog(directory)) {
      TestTable table = TestTable.builder().in(catalog.catalog(), "db.t");
      table.append(table.rows(0, 5, "v"));
      table.table().manageSnapshots().createTag("first", table.snapshot().snapshotId()).commit();
      List<String> flags = CommandResult.flagsFor(catalog);

      list.check(statements.stream().filter(each -> hasOneRow(flags, each)).toList());
    }
  }

  private static boolean hasOneRow(List<String> flags, String statement) {
    JsonNode result = CommandResult.of(flags, "sql", "-e", statement).json();
    return result.at("/results/0/rows").size() == 1;
  }
}
