package io.sinter.rewrite.copy;

import io.sinter.format.parquet.splice.SpliceSource.Admitted;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides which row groups are copied as bytes, and where the outputs end so that they fit.
 *
 * <p>Rows keep their order, so those between two spliced groups get row groups of their own. Where
 * they are too few for a good one, the group after them is encoded with them instead. So only the
 * last row group of a file is small, however often it is packed.
 */
final class SplicePlan {
  /** A row group without dead rows, and how many live rows of all inputs come before it. */
  private record Placed(DataFile file, Admitted group, long start) {
    long end() {
      return start + group.rows();
    }

    double bytes(long rows) {
      return (double) group.bytes() / group.rows() * rows;
    }
  }

  /** 0, and the live rows up to the end of each output. */
  private final NavigableSet<Long> cuts = new TreeSet<>(List.of(0L));

  private final NavigableSet<Long> starts = new TreeSet<>();
  private final Map<DataFile, List<Admitted>> spliced = new HashMap<>();

  /** Splices nothing. */
  SplicePlan(List<Long> rowsPerFile) {
    rowsPerFile.forEach(rows -> cuts.add(cuts.last() + rows));
  }

  /**
   * Splices what it can. There are as many outputs as without, so plans converge as before.
   *
   * @param minGroupBytes the size of the smallest good row group
   * @param slackBytes how far the end of an output may move to spare a row group
   */
  SplicePlan(
      List<Long> rowsPerFile,
      Map<DataFile, RoaringBitmap> inputs,
      Map<DataFile, List<Admitted>> admitted,
      long minGroupBytes,
      long slackBytes) {
    this(rowsPerFile);
    List<Placed> groups = place(inputs, admitted);
    groups.forEach(group -> moveCut(group, slackBytes));
    long lastEnd = 0;
    for (Placed each : groups) {
      long encodedRows = each.start() - Math.max(lastEnd, cutAtOrBefore(each.start()));
      if (cutAfter(each.start()) >= each.end()
          && (encodedRows == 0 || each.bytes(encodedRows) >= minGroupBytes)) {
        spliced.computeIfAbsent(each.file(), file -> new ArrayList<>()).add(each.group());
        starts.add(each.start());
        lastEnd = each.end();
      }
    }
  }

  private static List<Placed> place(
      Map<DataFile, RoaringBitmap> inputs, Map<DataFile, List<Admitted>> admitted) {
    List<Placed> groups = new ArrayList<>();
    long liveBefore = 0;
    for (Map.Entry<DataFile, RoaringBitmap> input : inputs.entrySet()) {
      RoaringBitmap dead = input.getValue();
      for (Admitted group : admitted.getOrDefault(input.getKey(), List.of())) {
        if (!dead.intersects(group.position(), group.position() + group.rows())) {
          long start = liveBefore + group.position() - dead.rangeCardinality(0, group.position());
          groups.add(new Placed(input.getKey(), group, start));
        }
      }
      liveBefore += input.getKey().recordCount() - dead.getLongCardinality();
    }
    return groups;
  }

  /** Moves the end of an output that falls within the group to its nearer edge. */
  private void moveCut(Placed group, long slackBytes) {
    long cut = cutAfter(group.start());
    if (cut >= group.end()) {
      return;
    }
    long edge = cut - group.start() < group.end() - cut ? group.start() : group.end();
    long before = edge - cutAtOrBefore(cut - 1);
    long after = cutAfter(cut) - edge;
    if (group.bytes(Math.abs(edge - cut)) <= slackBytes
        && Math.min(before, after) > 0
        && Math.max(before, after) <= Integer.MAX_VALUE) {
      cuts.remove(cut);
      cuts.add(edge);
    }
  }

  private long cutAtOrBefore(long rows) {
    return Objects.requireNonNull(cuts.floor(rows));
  }

  private long cutAfter(long rows) {
    return Objects.requireNonNull(cuts.higher(rows));
  }

  List<Long> rowsPerFile() {
    return cuts.headSet(cuts.last()).stream().map(cut -> cutAfter(cut) - cut).toList();
  }

  /** In order. */
  List<Admitted> splicedOf(DataFile file) {
    return spliced.getOrDefault(file, List.of());
  }

  /** Once this many live rows are copied, how many more come before the next spliced group. */
  long rowsUntilSplice(long copied) {
    return Objects.requireNonNullElse(starts.ceiling(copied), Long.MAX_VALUE) - copied;
  }
}
