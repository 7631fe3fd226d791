package io.sinter.verify;

import static io.sinter.verify.Gate.require;
import static io.sinter.verify.Gate.requireLength;
import static io.sinter.verify.Gate.requireSame;

import io.sinter.catalog.TableView;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.Partition;
import io.sinter.task.Candidate;
import io.sinter.task.Task;
import io.sinter.task.VerifiedCandidate;
import io.sinter.verify.read.HashedRows;
import io.sinter.verify.splice.Remainder;
import io.sinter.verify.splice.SplicedGroups;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** Checks that a rewrite's outputs hold the live rows of its inputs, and no others. */
final class RewrittenRows {
  private final TableView table;
  private final Candidate candidate;

  RewrittenRows(TableView table, Candidate candidate) {
    this.table = table;
    this.candidate = candidate;
  }

  VerifiedCandidate check(DeleteScope scope, List<RoaringBitmap> dead, Task task) {
    require(candidate.deletes().isEmpty(), "a data rewrite wrote deletes");
    require(candidate.schemaId() == table.metadata().currentSchemaId(), "it used another schema");
    Partition partition = Partition.of(scope.inputs().get(0));
    for (DataFile output : candidate.data()) {
      require(
          task.group().changesSpec()
              ? output.specId() == task.group().outputSpecId()
              : Partition.of(output).equals(partition),
          output.location() + " changed partition");
      requireLength(table, output);
    }
    VerifiedCandidate verified =
        task.group().sorts()
            ? new SortedRows(table, candidate, task).check(scope, dead)
            : Gate.passed(
                candidate, scope, dead, checkInOrder(scope.inputs(), dead, task.plan().policy()));
    if (task.range().number() == 0) {
      // A rebase maps positions by these bitmaps, and equal rows would hide a wrong one.
      List<RoaringBitmap> dropped = candidate.dropped().read(table.io());
      require(dropped.size() == dead.size(), "it does not say which rows it left out");
      for (int i = 0; i < dead.size(); i++) {
        requireSame(dead.get(i), dropped.get(i), scope.inputs().get(i));
      }
    }
    return verified;
  }

  RowDigest checkInOrder(List<DataFile> inputs, List<RoaringBitmap> dead, TablePolicy policy) {
    require(candidate.maps().isEmpty(), "it has a map of rows that it did not sort");
    // A spliced group has the same place among the live rows and in the outputs. So the rows are
    // the same if they are the same without it.
    Remainder rest = SplicedGroups.check(table, inputs, dead, candidate.data());
    HashedRows hashes = HashedRows.whole(rest.table(), policy.dropsUnmappedColumns());
    RowDigest before = new RowDigest();
    hashes.read(rest.inputs(), i -> before.allBut(rest.dead().get(i)));
    RowDigest after = new RowDigest();
    hashes.readOutputs(rest.outputs(), i -> after.allBut(new RoaringBitmap()));
    before.addSpliced(rest.splicedRows(), rest.splicedChecksum());
    after.addSpliced(rest.splicedRows(), rest.splicedChecksum());
    requireSameRows(before, after);
    return before;
  }

  static void requireSameRows(RowDigest before, RowDigest after) {
    require(
        before.rows() == after.rows(),
        "the inputs have %d live rows, but the outputs have %d"
            .formatted(before.rows(), after.rows()));
    require(
        before.value() == after.value(),
        "the live rows have digest %016x, but the outputs have %016x"
            .formatted(before.value(), after.value()));
  }
}
