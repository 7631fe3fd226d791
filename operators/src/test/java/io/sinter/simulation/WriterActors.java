package io.sinter.simulation;

import io.sinter.testing.Position;
import io.sinter.testing.StockReader.Stored;
import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** The neighbours that add and delete rows. Each action says what it does to the model. */
final class WriterActors {
  /** Few enough that writes keep meeting the same keys. */
  private static final int IDS = 2 * Row.IDS_PER_PARTITION;

  private static final List<List<Integer>> KEYS =
      List.of(List.of(Row.ID), List.of(Row.ID), List.of(Row.ID, Row.REGION));

  private final SimulationState state;
  private final SeededChoices choices;
  private final TestTable table;
  private int tags;

  WriterActors(SimulationState state, TestTable table) {
    this.state = state;
    this.choices = state.choices();
    this.table = table;
  }

  void append() {
    appendTo(table);
  }

  void appendTo(TestTable branch) {
    List<Row> rows = newRows(8, state.metadata().spec());
    branch.append(records(rows));
    state.model().afterNeighbour(before -> plus(before, rows));
  }

  void upsert() {
    List<Row> rows = newRows(4, state.metadata().spec());
    List<Integer> key = choices.pick(KEYS);
    table.upsert(records(rows), names(key));
    state.model().remember(rows);
    state
        .model()
        .afterNeighbour(
            before -> {
              List<Row> after = before;
              for (Row row : rows) {
                after = plus(without(after, old -> old.isDeletedBy(row, key)), List.of(row));
              }
              return after;
            });
  }

  /** A writer keeps the spec that it started with, so any of the table's specs may turn up. */
  void deleteByEquality() {
    PartitionSpec spec = choices.pick(state.metadata().specs());
    List<Row> keys = new ArrayList<>(newRows(2, spec));
    someLiveRows(1).forEach(live -> keys.add(new Row(state.model().row(live).values(), spec)));
    List<Integer> key = choices.chance(0.2) ? List.of(Row.TAG) : choices.pick(KEYS);
    table.commit(List.of(), table.files().equalityDeletes(spec, records(keys), names(key)));
    state
        .model()
        .afterNeighbour(
            before ->
                without(before, row -> keys.stream().anyMatch(gone -> row.isDeletedBy(gone, key))));
  }

  /** Writes a delete on a column, drops that column, and returns the delete's commit. */
  Runnable prepareDeleteAndDropKey() {
    List<Types.NestedField> columns = state.metadata().schema().columns();
    Types.NestedField column = columns.get(columns.size() - 1);
    List<Row> rows = someLiveRows(1).stream().map(state.model()::row).toList();
    if (column.fieldId() <= Row.TAG || rows.isEmpty()) {
      return () -> {};
    }
    List<DeleteFile> files =
        table.files().equalityDeletes(specOf(rows.get(0)), records(rows), column.name());
    table.table().updateSchema().deleteColumn(column.name()).commit();
    return () -> {
      table.commit(List.of(), files);
      state.model().adoptSnapshotRows();
    };
  }

  /** Loads a new region and deletes from it, and then drops the load's file. */
  void loadAndDrop() {
    List<Row> rows = newRows(1, state.metadata().spec());
    rows.forEach(row -> row.values().put(Row.REGION, "asia"));
    DataFile file = table.append(records(rows)).get(0);
    state.model().afterNeighbour(before -> plus(before, rows));
    table.deleteByEquality(records(rows), names(List.of(Row.TAG)));
    state.model().afterNeighbour(before -> without(before, rows::contains));
    table.table().newDelete().deleteFile(file).toBranch(state.branch()).commit();
  }

  /** Swaps an equality delete for one with another key, at the same sequence number. */
  void backdateDelete() {
    List<DeleteFile> deletes = table.deleteFiles(FileContent.EQUALITY_DELETES);
    for (Stored live : deletes.isEmpty() ? List.<Stored>of() : someLiveRows(1)) {
      DeleteFile old = choices.pick(deletes);
      Row row = state.model().row(live);
      DeleteFile other =
          table.files().equalityDeletes(specOf(row), records(List.of(row)), "id").get(0);
      table
          .table()
          .newRewrite()
          .toBranch(state.branch())
          .deleteFile(old)
          .addFile(other, old.dataSequenceNumber())
          .commit();
      state.model().adoptSnapshotRows();
    }
  }

  /** Writes the delete files of a merge-on-read DELETE, and returns its commit. */
  Runnable prepareDelete(int mostRows, boolean perPartition) {
    List<Stored> toDelete = someLiveRows(mostRows);
    if (toDelete.isEmpty()) {
      return () -> {};
    }
    List<Position> positions = toDelete.stream().map(Stored::position).toList();
    List<Row> rows = toDelete.stream().map(state.model()::row).toList();
    TestTable.Prepared delta =
        perPartition && !table.isV3()
            ? table.partitionDelta(positions)
            : table.positionDelta(positions);
    return () -> {
      delta.update().commit();
      state.model().afterNeighbour(before -> without(before, rows::contains));
    };
  }

  /** A DELETE whose filter covers a whole file. */
  void dropFile() {
    for (Stored one : someLiveRows(1)) {
      String path = one.position().path();
      List<Row> rows =
          state.model().stored(state.head()).stream()
              .filter(stored -> stored.position().path().equals(path))
              .map(state.model()::row)
              .toList();
      table.table().newDelete().deleteFile(path).toBranch(state.branch()).commit();
      state.model().afterNeighbour(before -> without(before, rows::contains));
    }
  }

  private List<Stored> someLiveRows(int most) {
    List<Stored> live = new ArrayList<>(state.model().stored(state.head()));
    List<Stored> chosen = new ArrayList<>();
    for (int i = choices.between(1, most); i > 0 && !live.isEmpty(); i--) {
      chosen.add(live.remove(choices.between(0, live.size() - 1)));
    }
    return chosen;
  }

  private List<Row> newRows(int most, PartitionSpec spec) {
    List<Row> rows = new ArrayList<>();
    for (int i = choices.between(1, most); i > 0; i--) {
      Map<Integer, Object> values = new HashMap<>();
      for (Types.NestedField column : state.metadata().schema().columns()) {
        if (column.type().equals(Types.DateType.get())) {
          values.put(column.fieldId(), LayoutPolicy.newBirth(choices));
        } else {
          values.put(column.fieldId(), choices.chance(0.2) ? null : choices.between(100, 999));
        }
      }
      values.put(Row.ID, choices.between(0, IDS - 1));
      values.put(Row.REGION, choices.chance(0.3) ? null : "eu");
      values.put(Row.TAG, "row-%04d".formatted(tags++));
      rows.add(new Row(values, spec));
    }
    return rows;
  }

  /** Bound to the current schema. */
  private PartitionSpec specOf(Row row) {
    return state.metadata().spec(row.spec().specId());
  }

  private List<Record> records(List<Row> rows) {
    return rows.stream().map(row -> row.in(state.metadata().schema())).toList();
  }

  private String[] names(List<Integer> key) {
    Schema schema = state.metadata().schema();
    return key.stream().map(schema::findColumnName).toArray(String[]::new);
  }

  private static List<Row> plus(List<Row> rows, List<Row> more) {
    List<Row> all = new ArrayList<>(rows);
    all.addAll(more);
    return all;
  }

  private static List<Row> without(List<Row> rows, Predicate<Row> gone) {
    return rows.stream().filter(gone.negate()).toList();
  }
}
