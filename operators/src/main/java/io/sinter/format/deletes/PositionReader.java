package io.sinter.format.deletes;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.FileScan;
import io.sinter.format.fetch.FetchedFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Decodes a position delete file or a deletion vector. It does not decide what applies. */
@Internal
public final class PositionReader {
  private final TableView table;

  public PositionReader(TableView table) {
    this.table = table;
  }

  /** The positions that the file lists, by the data file path exactly as it is written there. */
  public Map<String, RoaringBitmap> read(DeleteFile file) {
    try (FileScan scan = new FileScan(table, List.of(file), PositionRows.columns())) {
      return next(scan, file);
    }
  }

  /** As {@link #read}, for each file in order, with the reads overlapping. */
  public void readAll(
      List<DeleteFile> files, BiConsumer<DeleteFile, Map<String, RoaringBitmap>> consumer) {
    try (FileScan scan = new FileScan(table, files, PositionRows.columns())) {
      files.forEach(file -> consumer.accept(file, next(scan, file)));
    }
  }

  private static Map<String, RoaringBitmap> next(FileScan scan, DeleteFile file) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    Function<String, LongConsumer> byPath =
        path -> {
          RoaringBitmap bitmap = positions.computeIfAbsent(path, key -> new RoaringBitmap());
          return position -> add(bitmap, position);
        };
    if (ContentFileUtil.isDV(file)) {
      positions.put(file.referencedDataFile(), deserialize(scan.nextVector(), file));
    } else {
      scan.next(batches -> PositionRows.read(batches, byPath));
    }
    return positions;
  }

  /** Larger files are refused, so a position outside this range names no row. */
  private static void add(RoaringBitmap bitmap, long position) {
    if (position >= 0 && position <= Integer.MAX_VALUE) {
      bitmap.add((int) position);
    }
  }

  private static RoaringBitmap deserialize(byte[] vector, DeleteFile file) {
    try {
      return DeletionVectors.decode(vector, file.recordCount());
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }
}
