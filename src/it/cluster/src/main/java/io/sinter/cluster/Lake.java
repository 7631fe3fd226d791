package io.sinter.cluster;

import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;

/** The tables, as Iceberg's own client and reader see them. */
final class Lake {
  static final String ORDERS = "db.orders";
  static final String ACCOUNTS = "db.accounts";
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "id", Types.LongType.get()),
              required(2, "version", Types.LongType.get()),
              required(3, "note", Types.StringType.get())),
          Set.of(1));

  private final RESTCatalog catalog = new RESTCatalog();
  private final Map<String, Table> tables = new HashMap<>();

  Lake(Map<String, String> environment) {
    catalog.initialize("lake", Clients.rest(environment));
    catalog.createNamespace(Namespace.of("db"));
    catalog.createTable(
        TableIdentifier.parse(ORDERS),
        SCHEMA,
        PartitionSpec.builderFor(SCHEMA).bucket("id", 4).build());
    catalog.createTable(TableIdentifier.parse(ACCOUNTS), SCHEMA);
  }

  Table table(String name) {
    Table table =
        tables.computeIfAbsent(name, key -> catalog.loadTable(TableIdentifier.parse(key)));
    table.refresh();
    return table;
  }

  boolean exists(String name) {
    return catalog.tableExists(TableIdentifier.parse(name));
  }

  /** The snapshots that have Sinter's receipt. */
  List<Snapshot> compactions(String name) {
    return StreamSupport.stream(table(name).snapshots().spliterator(), false)
        .filter(each -> each.summary().keySet().stream().anyMatch(key -> key.startsWith("sinter.")))
        .toList();
  }

  long files(String name, String kind) {
    return Long.parseLong(table(name).currentSnapshot().summary().get("total-" + kind + "-files"));
  }

  List<Change> rows(String name, long snapshot) throws IOException {
    List<Change> rows = new ArrayList<>();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table(name)).useSnapshot(snapshot).build()) {
      records.forEach(
          row ->
              rows.add(
                  new Change(
                      row.get(0, Long.class),
                      row.get(1, Long.class),
                      row.get(2, String.class),
                      false)));
    }
    return rows;
  }

  static void assertSame(List<Change> rows, Map<Long, Change> model) {
    Map<Long, Change> unseen = new HashMap<>(model);
    assertThat(rows.stream().filter(row -> !unseen.remove(row.id(), row)).limit(5))
        .as("rows that should not be there")
        .isEmpty();
    assertThat(unseen.values().stream().limit(5)).as("missing rows").isEmpty();
  }
}
