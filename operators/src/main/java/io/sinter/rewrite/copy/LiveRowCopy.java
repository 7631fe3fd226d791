package io.sinter.rewrite.copy;

import io.sinter.Internal;
import io.sinter.format.OutputFiles;
import io.sinter.options.TablePolicy;
import io.sinter.task.Candidate;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.PositionBitmaps;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** A rewrite that keeps the order of its rows. */
@Internal
public final class LiveRowCopy {
  private LiveRowCopy() {}

  /** Writes the rows of the files that are not among their dead ones. */
  public static Candidate write(
      OutputFiles outputs, Map<DataFile, RoaringBitmap> dead, TablePolicy policy) {
    List<Long> rowsPerFile =
        OutputSplits.rowsPerFile(dead, new FileSizeLimits(policy.targetFileBytes()));
    List<DataFile> files = ColumnCopier.copy(outputs, dead, policy, rowsPerFile);
    List<Long> written = files.stream().map(DataFile::recordCount).toList();
    if (!written.equals(rowsPerFile)) {
      throw new IllegalStateException("Wrote files of " + written + " rows, not " + rowsPerFile);
    }
    PositionBitmaps dropped = PositionBitmaps.of(List.copyOf(dead.values()), outputs::scratch);
    return Candidate.ofData(outputs.table().metadata().currentSchemaId(), files, dropped);
  }
}
