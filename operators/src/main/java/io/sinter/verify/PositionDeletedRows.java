package io.sinter.verify;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.Partition;
import io.sinter.verify.read.ListedPositions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The rows that position deletes and deletion vectors list, as the gate reads them. */
final class PositionDeletedRows {
  private final TableView table;
  private final @Nullable Map<String, Map<Long, RoaringBitmap>> remembered;

  private PositionDeletedRows(
      TableView table, @Nullable Map<String, Map<Long, RoaringBitmap>> remembered) {
    this.table = table;
    this.remembered = remembered;
  }

  static PositionDeletedRows of(TableView table) {
    return new PositionDeletedRows(table, null);
  }

  /** Keeps what it has read, for a check that is repeated on each commit attempt. */
  static PositionDeletedRows remembering(TableView table) {
    return new PositionDeletedRows(table, new HashMap<>());
  }

  private void read(
      List<DeleteFile> files, BiConsumer<DeleteFile, Map<Long, RoaringBitmap>> consumer) {
    Map<String, Map<Long, RoaringBitmap>> known = remembered;
    if (known == null) {
      ListedPositions.read(table, files, consumer);
      return;
    }
    ListedPositions.read(
        table,
        files.stream().filter(file -> !known.containsKey(key(file))).toList(),
        (file, listed) -> known.put(key(file), listed));
    files.forEach(file -> consumer.accept(file, Objects.requireNonNull(known.get(key(file)))));
  }

  private static String key(DeleteFile file) {
    return file.location() + "@" + file.contentOffset();
  }

  /** For each input, the rows that the chosen deletes kill. */
  List<RoaringBitmap> under(DeleteScope scope, Predicate<DeleteFile> chosen) {
    List<RoaringBitmap> dead = new ArrayList<>();
    Map<Long, Integer> indexes = new HashMap<>();
    for (DataFile input : scope.inputs()) {
      indexes.put(ListedPositions.fingerprint(input.location()), dead.size());
      dead.add(new RoaringBitmap());
    }
    read(
        scope.positional().stream().filter(chosen).toList(),
        (delete, byPath) -> {
          for (Map.Entry<Long, RoaringBitmap> listed : byPath.entrySet()) {
            Integer index = indexes.get(listed.getKey());
            if (index != null && scope.applies(delete, scope.inputs().get(index))) {
              RoaringBitmap rows =
                  RoaringBitmap.bitmapOfRange(0, scope.inputs().get(index).recordCount());
              rows.and(listed.getValue());
              dead.get(index).or(rows);
            }
          }
        });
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
    Map<Long, RoaringBitmap> listed = new HashMap<>();
    read(List.of(delete), (file, byPath) -> listed.putAll(byPath));
    Gate.require(listed.size() == 1, delete.location() + " names " + listed.size() + " data files");
    return listed.getOrDefault(ListedPositions.fingerprint(target.location()), new RoaringBitmap());
  }
}
