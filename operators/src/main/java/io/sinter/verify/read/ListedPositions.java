package io.sinter.verify.read;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.io.IoParallelism;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.types.Types;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads position delete files and deletion vectors. A data file goes by the fingerprint of its
 * path. The resolver compares whole paths, so a collision can only reject a good candidate.
 */
@Internal
public final class ListedPositions {
  private ListedPositions() {}

  public static long fingerprint(String path) {
    return ValueFingerprints.UNSEEDED.of(path, Types.StringType.get());
  }

  /** Gives the consumer each file in order, with the positions that it lists for each path. */
  public static void read(
      TableView table,
      List<DeleteFile> files,
      BiConsumer<DeleteFile, Map<Long, RoaringBitmap>> consumer) {
    HashedRows rows =
        new HashedRows(
            table, DeleteSchemaUtil.pathPosSchema(), ValueFingerprints.UNSEEDED, id -> true);
    try (ReadAhead reads = new ReadAhead(table.io(), files, IoParallelism.of(table.io()));
        ParquetOpener opener = new ParquetOpener(reads)) {
      for (DeleteFile file : files) {
        Map<Long, RoaringBitmap> listed = new HashMap<>();
        if (file.format() == FileFormat.PUFFIN) {
          listed.put(fingerprint(file.referencedDataFile()), vector(file, reads.next().vector()));
        } else {
          rows.readNext(file, opener, false, (first, leaves, count) -> add(leaves, count, listed));
        }
        consumer.accept(file, listed);
      }
    }
  }

  private static RoaringBitmap vector(DeleteFile file, byte[] bytes) {
    RoaringBitmap positions = new RoaringBitmap();
    try {
      PositionDeleteIndex.deserialize(bytes, file).forEach(position -> add(positions, position));
    } catch (RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
    return positions;
  }

  private static void add(List<LeafHashes> leaves, int count, Map<Long, RoaringBitmap> listed)
      throws IOException {
    long[] paths = new long[count];
    long[] positions = new long[count];
    leaves.get(0).addTo(paths, count);
    leaves.get(1).addTo(positions, count);
    for (int i = 0; i < count; ) {
      long path = paths[i];
      RoaringBitmap own = listed.computeIfAbsent(path, key -> new RoaringBitmap());
      for (; i < count && paths[i] == path; i++) {
        add(own, positions[i]);
      }
    }
  }

  private static void add(RoaringBitmap bitmap, long position) {
    if (position >>> 31 == 0) {
      bitmap.add((int) position);
    }
  }
}
