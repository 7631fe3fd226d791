package io.sinter.rewrite.copy;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.OutputFiles;
import io.sinter.format.parquet.splice.SpliceRules;
import io.sinter.format.parquet.splice.SpliceScan;
import io.sinter.format.parquet.splice.SpliceSource.Admitted;
import io.sinter.options.TablePolicy;
import io.sinter.task.Candidate;
import io.sinter.task.FileSizeLimits;
import io.sinter.task.PositionBitmaps;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.SortOrder;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A rewrite that keeps the order of its rows. */
@Internal
public final class LiveRowCopy {
  /**
   * An output's end moves by at most this part of the target size: half a row group, by default. A
   * file that gains so much at both ends is still not oversized.
   */
  private static final int SLACK_DIVISOR = 8;

  private final OutputFiles outputs;
  private final TableView table;
  private final Map<DataFile, RoaringBitmap> dead;
  private final TablePolicy policy;

  private LiveRowCopy(OutputFiles outputs, Map<DataFile, RoaringBitmap> dead, TablePolicy policy) {
    this.outputs = outputs;
    this.table = outputs.table();
    this.dead = dead;
    this.policy = policy;
  }

  /** Whether row groups may be copied as bytes. */
  public enum Splicing {
    NEVER,
    WHERE_FIT
  }

  /** Writes the rows of the files that are not among their dead ones. */
  public static Candidate write(
      OutputFiles outputs,
      Map<DataFile, RoaringBitmap> dead,
      TablePolicy policy,
      Splicing splicing) {
    List<DataFile> files = new LiveRowCopy(outputs, dead, policy).copy(splicing);
    PositionBitmaps dropped = PositionBitmaps.of(List.copyOf(dead.values()), outputs::scratch);
    return Candidate.ofData(outputs.table().metadata().currentSchemaId(), files, dropped);
  }

  private List<DataFile> copy(Splicing splicing) {
    long target = policy.targetFileBytes();
    List<Long> evenSplits = OutputSplits.rowsPerFile(dead, new FileSizeLimits(target));
    if (splicing == Splicing.NEVER || outputs.dataFormat() != FileFormat.PARQUET) {
      return copy(new SplicePlan(evenSplits), null);
    }
    SpliceRules rules = new SpliceRules(table, target);
    SplicePlan plan =
        new SplicePlan(evenSplits, dead, survey(rules), rules.minBytes(), target / SLACK_DIVISOR);
    try (SpliceScan sources =
        new SpliceScan(table, inputs(file -> !plan.splicedOf(file).isEmpty()), rules)) {
      return copy(plan, sources);
    }
  }

  private Map<DataFile, List<Admitted>> survey(SpliceRules rules) {
    List<DataFile> files = inputs(rules::mayAdmit);
    Map<DataFile, List<Admitted>> admitted = new HashMap<>();
    try (SpliceScan scan = new SpliceScan(table, files, rules)) {
      files.forEach(file -> admitted.put(file, scan.next().survey()));
    }
    return admitted;
  }

  private List<DataFile> copy(SplicePlan plan, @Nullable SpliceScan sources) {
    try (ColumnCopier copier = new ColumnCopier(outputs, plan, sortOrder());
        FileScan scan =
            FileScan.ofWholeRows(table, inputs(file -> plan.splicedOf(file).isEmpty()), policy)) {
      for (Map.Entry<DataFile, RoaringBitmap> input : dead.entrySet()) {
        DataFile file = input.getKey();
        if (sources == null || plan.splicedOf(file).isEmpty()) {
          scan.next(batches -> copier.copy(file, batches, file.recordCount(), input.getValue()));
        } else {
          copier.copy(file, sources.next(), input.getValue());
        }
      }
      List<Long> written = copier.written().stream().map(DataFile::recordCount).toList();
      if (!written.equals(plan.rowsPerFile())) {
        throw new IllegalStateException(
            "Wrote files of " + written + " rows, not " + plan.rowsPerFile());
      }
      return copier.written();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rows of one file are in the order that it had. */
  private @Nullable SortOrder sortOrder() {
    Integer id = dead.size() == 1 ? dead.keySet().iterator().next().sortOrderId() : null;
    return id == null ? null : table.metadata().sortOrdersById().get(id);
  }

  private List<DataFile> inputs(Predicate<DataFile> wanted) {
    return dead.keySet().stream().filter(wanted).toList();
  }
}
