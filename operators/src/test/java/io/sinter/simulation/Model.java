package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.StockReader;
import io.sinter.testing.StockReader.Stored;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.SnapshotUtil;

/** The rows that each snapshot must have, and the comparison with what Iceberg's reader returns. */
final class Model {
  /** What is known of a snapshot that was read and found right. */
  private record Checked(
      List<Row> rows, Map<String, List<Object>> lineage, Set<String> files, Set<Integer> keys) {}

  private static final Checked EMPTY = new Checked(List.of(), Map.of(), Set.of(), Set.of());

  private final SimulatedCatalog catalog;
  private final InMemoryStore store;
  private final ScanOracle oracle;
  private final Map<Long, Checked> snapshots = new HashMap<>();
  private final Map<String, Row> written = new HashMap<>();
  private final Set<String> everReferenced = new HashSet<>();
  private final Set<Long> foreign = new HashSet<>();
  private TableMetadata last;
  private PublishedBranch published;
  private boolean layoutChanges;
  private long movedRows;
  private long expiredRows;

  Model(SimulatedCatalog catalog, InMemoryStore store) {
    this.catalog = catalog;
    this.store = store;
    this.oracle = new ScanOracle(store);
    this.last = catalog.current();
  }

  void expect(PublishedBranch branch) {
    published = branch;
  }

  /** From now on Sinter may move rows into another spec, and delete those that are old. */
  void expectLayoutChanges() {
    layoutChanges = true;
  }

  long movedRows() {
    return movedRows;
  }

  long expiredRows() {
    return expiredRows;
  }

  /** Null if the run does not publish. */
  PublishedBranch published() {
    return published;
  }

  List<Row> rows(Snapshot snapshot) {
    return snapshots.get(snapshot.snapshotId()).rows();
  }

  /** The live rows of a snapshot and where they are, in an order that the seed alone decides. */
  List<Stored> stored(Snapshot snapshot) {
    return snapshot == null ? List.of() : byTag(oracle.read(catalog.current(), snapshot).rows());
  }

  /** Whether other engines can scan the snapshot, which they cannot if a key column is gone. */
  boolean isScannable(Snapshot snapshot) {
    return snapshot == null
        || snapshots.get(snapshot.snapshotId()).keys().stream()
            .allMatch(id -> catalog.current().schema().findField(id) != null);
  }

  /** Rows that no snapshot may ever show, until someone removes a delete file by hand. */
  void remember(List<Row> rows) {
    rows.forEach(row -> written.put(row.tag(), row));
  }

  boolean knows(long snapshotId) {
    return snapshots.containsKey(snapshotId);
  }

  Row row(Stored stored) {
    Row row = written.get(tag(stored));
    int specId = stored.position().file().specId();
    return !layoutChanges || row.spec().specId() == specId
        ? row
        : new Row(row.values(), catalog.current().spec(specId));
  }

  /** Every file that a reader of any snapshot, retained or not, has needed. */
  Set<String> everReferenced() {
    return everReferenced;
  }

  /** Checks the table after a neighbour's action, which had this effect on its parent's rows. */
  void afterNeighbour(UnaryOperator<List<Row>> effect) {
    advance((snapshot, parent) -> effect.apply(parent));
  }

  /**
   * After a neighbour removed or swapped a delete file, or added one on a dropped column. Only the
   * files can say what that does, so the model adopts the rows of this one snapshot.
   */
  void adoptSnapshotRows() {
    advance(
        (snapshot, parent) ->
            byTag(oracle.read(last, snapshot).rows()).stream().map(this::row).toList());
  }

  /** Checks that whatever Sinter has committed since the last check changed nothing but files. */
  void afterSinter() {
    TableMetadata now = catalog.current();
    if (now != last) {
      assertThat(settings(now)).as("the table's settings").isEqualTo(settings(last));
      assertThat(now.snapshots().stream().map(Snapshot::snapshotId))
          .as("the snapshots")
          .containsAll(last.snapshots().stream().map(Snapshot::snapshotId).toList());
      for (Map.Entry<String, SnapshotRef> ref : last.refs().entrySet()) {
        long head = now.ref(ref.getKey()).snapshotId();
        assertThat(SnapshotUtil.isAncestorOf(head, ref.getValue().snapshotId(), now::snapshot))
            .as("branch %s keeps its commits", ref.getKey())
            .isTrue();
      }
    }
    advance(
        (snapshot, parent) -> {
          assertThat(snapshot.operation()).isIn(DataOperations.REPLACE, DataOperations.DELETE);
          return layoutChanges ? afterLayoutChange(snapshot, parent) : parent;
        });
  }

  /** Which rows there are is the model's to say. It adopts only the spec that each is now in. */
  private List<Row> afterLayoutChange(Snapshot snapshot, List<Row> parent) {
    Map<String, Row> found = new HashMap<>();
    oracle.read(last, snapshot).rows().forEach(stored -> found.put(tag(stored), row(stored)));
    boolean expires = "row-ttl".equals(snapshot.summary().get("sinter.operation"));
    List<Row> rows = new ArrayList<>();
    for (Row row : parent) {
      Row now = found.getOrDefault(row.tag(), row);
      // On version 1 an old row stays while its file has others.
      boolean stays = last.formatVersion() == 1 && found.containsKey(row.tag());
      if (expires && LayoutPolicy.isOld(row) && !stays) {
        expiredRows++;
      } else {
        movedRows += now.spec().specId() == row.spec().specId() ? 0 : 1;
        rows.add(now);
      }
    }
    return rows;
  }

  private List<Object> settings(TableMetadata table) {
    Set<String> refs = new HashSet<>(table.refs().keySet());
    refs.removeIf(name -> published != null && name.equals(published.name()));
    Map<String, String> properties = new HashMap<>(table.properties());
    properties.keySet().removeIf(key -> key.startsWith("sinter."));
    return List.of(
        table.uuid(),
        table.formatVersion(),
        table.currentSchemaId(),
        table.defaultSpecId(),
        refs,
        properties);
  }

  /** Checks every retained snapshot in the final schema, and this one with a scan of its own. */
  void recheckAll(Snapshot head) {
    List<Row> rows = snapshots.get(head.snapshotId()).rows();
    assertThat(oracle.afresh(last, head).rows())
        .isEqualTo(StockReader.asRows(rows.stream().map(row -> row.in(last.schema())).toList()));
    for (Snapshot snapshot : catalog.current().snapshots()) {
      Checked known = snapshots.get(snapshot.snapshotId());
      check(snapshot, known.rows(), known.lineage());
    }
  }

  private interface Effect {
    List<Row> rows(Snapshot snapshot, List<Row> parent);
  }

  /** Files never change, so a snapshot that was right stays right while it has them all. */
  private void advance(Effect effect) {
    last = catalog.current();
    for (Snapshot snapshot : last.snapshots()) {
      Checked known = snapshots.get(snapshot.snapshotId());
      if (known == null && PublishedBranch.isPublication(snapshot)) {
        snapshots.put(snapshot.snapshotId(), checkPublication(snapshot));
      } else if (known == null) {
        Checked parent = snapshots.getOrDefault(snapshot.parentId(), EMPTY);
        List<Row> rows = effect.rows(snapshot, parent.rows());
        rows.forEach(row -> written.put(row.tag(), row));
        snapshots.put(snapshot.snapshotId(), check(snapshot, rows, parent.lineage()));
      } else {
        checkPresent(snapshot, known.files());
      }
    }
  }

  private Checked checkPublication(Snapshot snapshot) {
    assertThat(foreign).as("others' commits on the target").doesNotContain(snapshot.parentId());
    Checked source = snapshots.get(PublishedBranch.source(snapshot));
    Checked checked = check(snapshot, source.rows(), source.lineage());
    Set<String> before =
        snapshots.getOrDefault(snapshot.parentId(), EMPTY).rows().stream()
            .map(Row::tag)
            .collect(Collectors.toSet());
    published.check(last, store, snapshot, oracle.read(last, snapshot).rows(), before);
    return checked;
  }

  /** Notes a commit on the published branch that the source has never had. */
  void markForeign(long snapshotId) {
    foreign.add(snapshotId);
  }

  /** The source was moved onto it, which makes it Sinter's to follow up. */
  void markInSource(Snapshot head) {
    SnapshotUtil.ancestorsOf(head.snapshotId(), catalog.current()::snapshot)
        .forEach(each -> foreign.removeAll(Arrays.asList(each.snapshotId(), each.parentId())));
  }

  private Checked check(Snapshot snapshot, List<Row> rows, Map<String, List<Object>> inherited) {
    ScanOracle.Reading reading = oracle.read(last, snapshot);
    Set<String> files = reading.files();
    List<Stored> stored = byTag(reading.rows());
    checkPresent(snapshot, files);
    everReferenced.addAll(files);

    Schema schema = last.schema();
    int width = schema.columns().size();
    List<List<Object>> found = new ArrayList<>();
    Map<String, List<Object>> lineage = new HashMap<>();
    for (Stored row : stored) {
      List<Object> values = StockReader.values(row.row());
      found.add(values.subList(0, width));
      if (last.formatVersion() >= 3 && values.get(values.size() - 2) != null) {
        lineage.put(tag(row), values.subList(values.size() - 2, values.size()));
      }
    }
    List<List<Object>> expected =
        rows.stream()
            .sorted(Comparator.comparing(Row::tag))
            .map(row -> StockReader.values(row.in(schema)))
            .toList();
    String what = "%s snapshot %d".formatted(snapshot.operation(), snapshot.snapshotId());
    if (!found.equals(expected)) {
      assertThat(found).as("the rows of " + what).containsExactlyElementsOf(expected);
    }
    checkLineage(what, snapshot, rows, lineage, inherited);
    return new Checked(rows, lineage, files, reading.keys());
  }

  /** Iceberg picks a row's id. From then on the id, and when the row last changed, must hold. */
  private static void checkLineage(
      String what,
      Snapshot snapshot,
      List<Row> rows,
      Map<String, List<Object>> lineage,
      Map<String, List<Object>> inherited) {
    for (Row row : rows) {
      List<Object> before = inherited.get(row.tag());
      if (before != null && !Objects.equals(before, lineage.get(row.tag()))) {
        throw new AssertionError(
            "In %s the lineage of %s is %s, not %s"
                .formatted(what, row.tag(), lineage.get(row.tag()), before));
      }
    }
    if (snapshot.firstRowId() != null) {
      assertThat(lineage.values().stream().map(pair -> pair.get(0)).distinct().count())
          .as("distinct row ids in " + what)
          .isEqualTo(rows.size());
    }
  }

  private void checkPresent(Snapshot snapshot, Set<String> files) {
    for (String file : files) {
      if (!store.locations().contains(file)) {
        throw new AssertionError("Snapshot " + snapshot.snapshotId() + " has lost " + file);
      }
    }
  }

  private static List<Stored> byTag(List<Stored> rows) {
    return rows.stream().sorted(Comparator.comparing(Model::tag)).toList();
  }

  static String tag(Stored stored) {
    return stored.row().getField(stored.row().struct().field(Row.TAG).name()).toString();
  }
}
