package io.sinter.verify.splice;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.GateRejection;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.io.ByteMeter;
import io.sinter.io.IoParallelism;
import io.sinter.io.MeteredIO;
import io.sinter.verify.read.ManifestMetrics;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.shaded.org.apache.parquet.format.KeyValue;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks the row groups that an output's footer calls spliced. Each must be a copy of the input's
 * row group that has the same place among the live rows. The footer is believed in nothing: what it
 * does not name is hashed, and where a group comes from is worked out here.
 */
@Internal
public final class SplicedGroups {
  private static final String CLAIM = "sinter.spliced-row-groups";

  private final TableView table;
  private final ParquetOpener opener;
  private final HiddenGroupsIO hidden;
  private final List<DataFile> inputs;
  private final List<RoaringBitmap> dead;

  /** The inputs of which nothing is left to hash. */
  private final BitSet emptied = new BitSet();

  // The input that the outputs have got to, and the live rows of those before it.
  private int current;
  private long liveBefore;
  private @Nullable OpenFile source;
  private final Set<Integer> taken = new HashSet<>();

  private long rows;
  private long checksum;

  private SplicedGroups(
      TableView table, ParquetOpener opener, List<DataFile> inputs, List<RoaringBitmap> dead) {
    this.table = table;
    this.opener = opener;
    this.hidden = new HiddenGroupsIO(table.io());
    this.inputs = new ArrayList<>(inputs);
    this.dead = new ArrayList<>(dead);
  }

  /** Passes the spliced groups or throws, and returns all else. */
  public static Remainder check(
      TableView table, List<DataFile> inputs, List<RoaringBitmap> dead, List<DataFile> outputs) {
    if (!outputs.stream().allMatch(SplicedGroups::isParquet)
        || inputs.stream().noneMatch(SplicedGroups::isParquet)) {
      return new Remainder(table, inputs, dead, outputs, 0, 0);
    }
    try (ParquetOpener opener =
        new ParquetOpener(new ReadAhead(table.io(), outputs, IoParallelism.of(table.io())))) {
      opener.reads().fetchOnlyEnds();
      return new SplicedGroups(table, opener, inputs, dead).check(outputs);
    }
  }

  private Remainder check(List<DataFile> outputs) {
    List<DataFile> rest = new ArrayList<>();
    long rowsBefore = 0;
    for (DataFile output : outputs) {
      rest.add(check(OpenFile.of(output, opener.reads()::next, opener), rowsBefore));
      rowsBefore += output.recordCount();
    }
    hideTaken();
    for (int i = inputs.size() - 1; i >= 0; i--) {
      if (emptied.get(i)) {
        inputs.remove(i);
        dead.remove(i);
      }
    }
    MeteredIO io = new MeteredIO(hidden, ByteMeter.unlimited(), IoParallelism.of(table.io()));
    return new Remainder(rows == 0 ? table : table.with(io), inputs, dead, rest, rows, checksum);
  }

  private DataFile check(OpenFile output, long rowsBefore) {
    Set<Integer> claimed = claims(output);
    if (claimed.isEmpty()) {
      return output.entry();
    }
    FooterCheck.requireSound(output, table.rowSchema());
    SplicedValues values = new SplicedValues();
    long place = rowsBefore;
    long spliced = 0;
    for (int i = 0; i < output.groups().size(); i++) {
      if (claimed.contains(i)) {
        GroupPair pair = pair(place, output, i);
        FooterCheck.requireSame(pair);
        PageCheck pages = PageCheck.of(pair, IndexCheck.requireSame(pair), opener.reads());
        values.add(pair, pages.unguarded());
        checksum = 31 * checksum + pages.checksum();
        spliced += pair.copy().num_rows;
      }
      place += output.groups().get(i).num_rows;
    }
    rows += spliced;
    return without(output, claimed)
        .withMetrics(
            ManifestMetrics.without(output.entry(), table.rowSchema(), spliced, values.byFieldId()))
        .build();
  }

  private static Set<Integer> claims(OpenFile output) {
    Set<Integer> claimed = new TreeSet<>();
    for (KeyValue each :
        Objects.requireNonNullElse(output.footer().key_value_metadata, List.<KeyValue>of())) {
      if (each.key.equals(CLAIM) && each.value != null) {
        Set<String> numbers = new HashSet<>(List.of(each.value.split(",", -1)));
        for (int i = 0; i < output.groups().size(); i++) {
          if (numbers.contains(Integer.toString(i))) {
            claimed.add(i);
          }
        }
      }
    }
    return claimed;
  }

  /** Finds the input's row group that begins after so many live rows, and has no dead one. */
  private GroupPair pair(long place, OpenFile output, int index) {
    while (current < inputs.size() && place >= liveBefore + liveRows()) {
      liveBefore += liveRows();
      hideTaken();
      current++;
    }
    if (current < inputs.size() && isParquet(inputs.get(current))) {
      OpenFile input = source == null ? open(inputs.get(current)) : source;
      RoaringBitmap deadRows = dead.get(current);
      long position = 0;
      long live = liveBefore;
      for (int i = 0; i < input.groups().size() && live <= place; i++) {
        long count = input.groups().get(i).num_rows;
        long deadInGroup = deadRows.rangeCardinality(position, position + count);
        if (live == place && count > 0 && deadInGroup == 0) {
          taken.add(i);
          return new GroupPair(input, input.groups().get(i), output, output.groups().get(index));
        }
        position += count;
        live += count - deadInGroup;
      }
    }
    throw GateRejection.of(
        "row group %d of %s is spliced where no input has a row group of live rows"
            .formatted(index, output.location()));
  }

  private long liveRows() {
    return inputs.get(current).recordCount() - dead.get(current).getLongCardinality();
  }

  private OpenFile open(DataFile input) {
    OpenFile file =
        OpenFile.of(
            input, () -> FetchedFile.endOf(table.io().newInputFile(input.location())), opener);
    file.requireRowCount();
    FooterCheck.requireFitToCopy(file, table.rowSchema());
    SplicedValues.requireStoredLineage(file);
    source = file;
    return file;
  }

  /** Takes the spliced groups out of the current input, and moves its dead rows up. */
  private void hideTaken() {
    if (source == null) {
      return;
    }
    RoaringBitmap moved = new RoaringBitmap();
    long position = 0;
    long left = 0;
    for (int i = 0; i < source.groups().size(); i++) {
      long count = source.groups().get(i).num_rows;
      if (!taken.contains(i)) {
        RoaringBitmap own = dead.get(current).selectRange(position, position + count);
        moved.or(RoaringBitmap.addOffset(own, left - position));
        left += count;
      }
      position += count;
    }
    if (left == 0) {
      emptied.set(current);
    } else {
      inputs.set(current, without(source, taken).withRecordCount(left).build());
      dead.set(current, moved);
    }
    source = null;
    taken.clear();
  }

  private DataFiles.Builder without(OpenFile file, Set<Integer> groups) {
    return DataFiles.builder(table.spec(file.entry()))
        .copy(file.entry())
        .withFileSizeInBytes(hidden.extend(file, file.endWithout(groups)));
  }

  private static boolean isParquet(DataFile file) {
    return file.format() == FileFormat.PARQUET;
  }
}
