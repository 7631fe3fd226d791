package io.sinter.verify;

import io.sinter.format.PositionReader;
import io.sinter.table.Partition;
import io.sinter.table.TableView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.roaringbitmap.RoaringBitmap;

/** The rows that position deletes and deletion vectors list, as the gate reads them. */
final class ListedRows {
  private final TableView table;
  private final Function<DeleteFile, Map<String, RoaringBitmap>> reader;

  private ListedRows(TableView table, Function<DeleteFile, Map<String, RoaringBitmap>> reader) {
    this.table = table;
    this.reader = reader;
  }

  static ListedRows of(TableView table) {
    return new ListedRows(table, new PositionReader(table)::read);
  }

  /** Keeps what it has read, for a check that is repeated on each commit attempt. */
  static ListedRows remembering(TableView table) {
    PositionReader reader = new PositionReader(table);
    Map<String, Map<String, RoaringBitmap>> read = new HashMap<>();
    return new ListedRows(
        table,
        file ->
            read.computeIfAbsent(
                file.location() + "@" + file.contentOffset(), key -> reader.read(file)));
  }

  /** For each input, the rows that the chosen deletes kill. */
  List<RoaringBitmap> under(Scope scope, Predicate<DeleteFile> chosen) {
    List<RoaringBitmap> dead = new ArrayList<>();
    Map<String, Integer> indexes = new HashMap<>();
    for (DataFile input : scope.inputs()) {
      indexes.put(input.location(), dead.size());
      dead.add(new RoaringBitmap());
    }
    for (DeleteFile delete : scope.positional().stream().filter(chosen).toList()) {
      for (Map.Entry<String, RoaringBitmap> listed : reader.apply(delete).entrySet()) {
        Integer index = indexes.get(listed.getKey());
        if (index != null && scope.applies(delete, scope.inputs().get(index))) {
          RoaringBitmap rows =
              RoaringBitmap.bitmapOfRange(0, scope.inputs().get(index).recordCount());
          rows.and(listed.getValue());
          dead.get(index).or(rows);
        }
      }
    }
    return dead;
  }

  /** Reads back a delete file that is to be added, and checks that it is fit for its data file. */
  RoaringBitmap inNew(DeleteFile delete, DataFile target) {
    Gate.require(
        delete.content() == FileContent.POSITION_DELETES
            && (delete.format() == FileFormat.PUFFIN) == table.isV3()
            && target.location().equals(delete.referencedDataFile())
            && Partition.of(delete).equals(Partition.of(target)),
        delete.location() + " is not described as a delete of " + target.location());
    Gate.requireLength(table, delete);
    Map<String, RoaringBitmap> listed = reader.apply(delete);
    Gate.require(listed.size() == 1, delete.location() + " names " + listed.size() + " data files");
    return listed.getOrDefault(target.location(), new RoaringBitmap());
  }
}
