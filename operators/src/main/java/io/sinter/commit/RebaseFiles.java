package io.sinter.commit;

import io.sinter.catalog.TableView;
import io.sinter.format.OutputFiles;
import io.sinter.format.deletes.DeleteWriter;
import io.sinter.task.PlanHeader;
import io.sinter.verify.RebaseGate;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.io.FileIO;
import org.roaringbitmap.RoaringBitmap;

/** The reading and writing that steps do between attempts. Nothing is written twice. */
final class RebaseFiles {
  private record Written(RoaringBitmap rows, DeleteFile file) {}

  private final PlanHeader plan;
  private final FileIO io;
  private final PositionDeleteCache positions;
  private final RebaseGate gate;
  private final Map<String, Written> written = new HashMap<>();
  private final Map<String, DeleteFile> copies = new HashMap<>();

  RebaseFiles(PlanHeader plan, TableView table) {
    this.plan = plan;
    this.io = table.io();
    this.positions = new PositionDeleteCache(table);
    this.gate = new RebaseGate(table);
  }

  PlanHeader plan() {
    return plan;
  }

  FileIO io() {
    return io;
  }

  PositionDeleteCache positions() {
    return positions;
  }

  RebaseGate gate(BranchHead head) {
    return gate.at(head.table().metadata());
  }

  DeleteFile deleteFile(BranchHead head, DataFile target, RoaringBitmap rows) {
    Written last = written.get(target.location());
    if (last == null || !last.rows().equals(rows)) {
      last = new Written(rows, writer(head).write(target, rows));
      written.put(target.location(), last);
    }
    return last.file();
  }

  DeleteFile copy(BranchHead head, DeleteFile original) {
    return copies.computeIfAbsent(
        original.location(),
        location -> {
          DeleteFile copy = writer(head).copy(original);
          gate.checkCopy(original, copy);
          return copy;
        });
  }

  private DeleteWriter writer(BranchHead head) {
    return new DeleteWriter(new OutputFiles(head.table().with(io), plan.id()));
  }
}
