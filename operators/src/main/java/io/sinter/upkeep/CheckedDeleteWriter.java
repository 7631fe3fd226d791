package io.sinter.upkeep;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.format.OutputFiles;
import io.sinter.format.deletes.DeleteWriter;
import io.sinter.format.deletes.PositionReader;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.roaringbitmap.RoaringBitmap;

/** Writes position deletes and reads each back. After a lost race, only what changed is written. */
@Internal
public final class CheckedDeleteWriter {
  private record Written(RoaringBitmap rows, DeleteFile file) {}

  private final String id = UUID.randomUUID().toString().substring(0, 8);
  private final Map<String, Written> written = new HashMap<>();

  public OutputFiles outputs(TableView table) {
    return new OutputFiles(table, id);
  }

  public DeleteFile write(UpkeepCommit.Draft draft, DataFile target, RoaringBitmap rows) {
    Written last = written.get(target.location());
    if (last == null || !last.rows().equals(rows)) {
      DeleteFile file = new DeleteWriter(outputs(draft.view())).write(target, rows);
      if (!new PositionReader(draft.view()).read(file).equals(Map.of(target.location(), rows))) {
        throw new SinterException(
            Code.GATE_REJECTED, file.location() + " does not hold the positions that were written");
      }
      last = new Written(rows, file);
      written.put(target.location(), last);
    }
    draft.owns(last.file().location());
    return last.file();
  }
}
