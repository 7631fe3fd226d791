package io.sinter.simulation;

import io.sinter.testing.StockReader.Stored;
import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/** The neighbours that maintain and alter the table. */
final class MaintenanceActors {
  private final SimulationState state;
  private final SeededChoices choices;
  private final TestTable table;
  private int names;

  MaintenanceActors(SimulationState state, TestTable table) {
    this.state = state;
    this.choices = state.choices();
    this.table = table;
  }

  /** Writes the files of another engine's compaction, and returns its commit. */
  Runnable prepareRewrite() {
    Snapshot start = state.head();
    Set<String> seen = new HashSet<>();
    Set<String> chosen = new HashSet<>();
    for (Stored stored : state.model().stored(start)) {
      if (seen.add(stored.position().path()) && choices.chance(0.7)) {
        chosen.add(stored.position().path());
      }
    }
    // Rows copied before the first commit after an upgrade would lose the ids that it gives them.
    if (chosen.isEmpty() || (table.isV3() && start.firstRowId() == null)) {
      return () -> {};
    }
    RewriteFiles rewrite = table.foreignRewrite(file -> chosen.contains(file.location()));
    return () -> {
      // Iceberg may drop a newer equality delete that the output needs. That would not be Sinter's.
      for (DeleteFile file : rewrite.apply().removedDeleteFiles(state.store())) {
        ValidationException.check(
            file.content() != FileContent.EQUALITY_DELETES
                || file.dataSequenceNumber() <= start.sequenceNumber(),
            "The rewrite would drop a newer equality delete");
      }
      rewrite.commit();
    };
  }

  /** Moves the branch a little way back, or now and then to any retained snapshot. */
  void rollBack() {
    List<Snapshot> targets = new ArrayList<>();
    if (choices.chance(0.2)) {
      targets.addAll(state.metadata().snapshots());
    } else {
      SnapshotUtil.ancestorsOf(state.head().snapshotId(), state.metadata()::snapshot)
          .forEach(targets::add);
      targets = targets.subList(1, Math.min(4, targets.size()));
    }
    if (!targets.isEmpty()) {
      long target = choices.pick(targets).snapshotId();
      state.note("  to snapshot %d", target);
      table.table().manageSnapshots().replaceBranch(state.branch(), target).commit();
    }
  }

  /** Takes the branch's last commit back, and expires it so that no trace is left. */
  void erase() {
    Snapshot head = state.head();
    if (undo()
        && state.metadata().refs().values().stream()
            .noneMatch(ref -> ref.snapshotId() == head.snapshotId())) {
      table.table().expireSnapshots().expireSnapshotId(head.snapshotId()).commit();
    }
  }

  /** Takes the branch's last commit back, unless what came before has expired. */
  boolean undo() {
    Long parent = state.head().parentId();
    if (parent == null || state.metadata().snapshot(parent) == null) {
      return false;
    }
    table.table().manageSnapshots().replaceBranch(state.branch(), parent).commit();
    return true;
  }

  /** Undoes a delete with a new snapshot, which leaves no trace in the branch's ancestry. */
  void restore() {
    List<DeleteFile> deletes = table.deleteFiles();
    if (!deletes.isEmpty()) {
      DeleteFile file = choices.pick(deletes);
      state.note("  removing %s@%d", file.content(), file.dataSequenceNumber());
      table.table().newRowDelta().removeDeletes(file).toBranch(state.branch()).commit();
      state.model().adoptSnapshotRows();
    }
  }

  void changeSchema() {
    UpdateSchema update = table.table().updateSchema();
    Types.NestedField column = choices.pick(state.metadata().schema().columns());
    String name = "column_" + names++;
    if (column.fieldId() > Row.TAG && choices.chance(0.5)) {
      update.deleteColumn(column.name());
    } else if (column.fieldId() >= Row.TAG && choices.chance(0.5)) {
      update.renameColumn(column.name(), name);
    } else {
      update.addColumn(name, Types.IntegerType.get(), table.isV3() ? Literal.of(7) : null);
    }
    update.commit();
  }

  void widenId() {
    table.table().updateSchema().updateColumn("id", Types.LongType.get()).commit();
  }

  void changeSpec() {
    UpdatePartitionSpec update = table.table().updateSpec();
    int source = choices.pick(List.of(Row.ID, Row.REGION));
    List<PartitionField> fields = state.metadata().spec().getFieldsBySourceId(source);
    PartitionField existing =
        fields.stream().filter(field -> !field.transform().isVoid()).findAny().orElse(null);
    if (existing != null) {
      update.removeField(existing.name());
    } else if (!fields.isEmpty() && state.metadata().formatVersion() > 1) {
      // Iceberg would give the new field the id of the void one that version 1 left behind.
      return;
    } else if (source == Row.REGION) {
      update.addField("region");
    } else {
      update.addField(Expressions.truncate("id", Row.IDS_PER_PARTITION));
    }
    update.commit();
  }

  void upgrade() {
    String version = String.valueOf(Math.min(3, state.metadata().formatVersion() + 1));
    table.table().updateProperties().set(TableProperties.FORMAT_VERSION, version).commit();
  }

  /**
   * Expires all but the newest snapshots. Without ids Iceberg may clean up incrementally, which
   * deletes a removed path even if it was added again, or holds another live vector.
   */
  void expire(boolean byId) {
    int kept = choices.between(1, 4);
    ExpireSnapshots expiry = table.table().expireSnapshots();
    if (byId) {
      List<Snapshot> all = state.metadata().snapshots();
      Set<Long> heads = new HashSet<>();
      state.metadata().refs().values().forEach(ref -> heads.add(ref.snapshotId()));
      all.subList(0, Math.max(0, all.size() - kept)).stream()
          .map(Snapshot::snapshotId)
          .filter(id -> !heads.contains(id))
          .forEach(expiry::expireSnapshotId);
    } else {
      expiry.expireOlderThan(Long.MAX_VALUE).retainLast(kept);
    }
    expiry.commit();
  }

  void rewriteManifests() {
    table.table().rewriteManifests().clusterBy(file -> 0).commit();
  }
}
