package io.sinter.format;

import io.sinter.Internal;
import io.sinter.table.TableView;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.RoaringBitmap;

/** Decodes a position delete file or a deletion vector. It does not decide what applies. */
@Internal
public final class PositionReader {
  private final TableView table;
  private final RowReader rows;

  public PositionReader(TableView table) {
    this.table = table;
    this.rows = new RowReader(table);
  }

  /** The positions that the file lists, by the data file path exactly as it is written there. */
  public Map<String, RoaringBitmap> read(DeleteFile file) {
    Map<String, RoaringBitmap> positions = new HashMap<>();
    if (ContentFileUtil.isDV(file)) {
      RoaringBitmap bitmap = new RoaringBitmap();
      vector(file).forEach(position -> add(bitmap, position));
      positions.put(file.referencedDataFile(), bitmap);
    } else {
      rows.read(
          file,
          DeleteSchemaUtil.pathPosSchema(),
          (unused, row) ->
              add(
                  positions.computeIfAbsent(row.get(0).toString(), path -> new RoaringBitmap()),
                  row.get(1, Long.class)));
    }
    return positions;
  }

  /** Larger files are refused, so a position outside this range names no row. */
  private static void add(RoaringBitmap bitmap, long position) {
    if (position >= 0 && position <= Integer.MAX_VALUE) {
      bitmap.add((int) position);
    }
  }

  private PositionDeleteIndex vector(DeleteFile file) {
    try (SeekableInputStream in = table.io().newInputFile(file.location()).newStream()) {
      byte[] bytes = new byte[Math.toIntExact(file.contentSizeInBytes())];
      in.seek(file.contentOffset());
      IOUtil.readFully(in, bytes, 0, bytes.length);
      return PositionDeleteIndex.deserialize(bytes, file);
    } catch (IOException | RuntimeException e) {
      throw RowReader.unreadable(file, e);
    }
  }
}
