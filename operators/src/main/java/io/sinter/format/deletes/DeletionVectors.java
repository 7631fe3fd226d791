package io.sinter.format.deletes;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * Decodes the blob of a deletion vector. Iceberg's own decoder, which the gate uses afterwards,
 * allocates whatever a count or key claims and trusts a bitmap to be in order.
 */
final class DeletionVectors {
  private static final int MAGIC = 0x6439D3D1;

  private DeletionVectors() {}

  /** The magic, and one bitmap for the positions whose high half is 0. */
  static byte[] serialize(RoaringBitmap positions) {
    RoaringBitmap compact = positions.clone();
    compact.runOptimize();
    ByteBuffer out =
        ByteBuffer.allocate(2 * Long.BYTES + compact.serializedSizeInBytes())
            .order(ByteOrder.LITTLE_ENDIAN);
    compact.serialize(out.putInt(MAGIC).putLong(1).putInt(0));
    return out.array();
  }

  /** The blob is a length, the magic, 64-bit Roaring bitmaps, and a checksum of the last two. */
  static RoaringBitmap decode(byte[] blob, long cardinality) throws IOException {
    ByteBuffer frame = ByteBuffer.wrap(blob);
    int length = blob.length - 2 * Integer.BYTES;
    require(
        length >= Integer.BYTES + Long.BYTES && frame.getInt(0) == length, "has another length");
    CRC32 crc = new CRC32();
    crc.update(blob, Integer.BYTES, length);
    require((int) crc.getValue() == frame.getInt(Integer.BYTES + length), "fails its checksum");
    ByteBuffer in = frame.slice(Integer.BYTES, length).order(ByteOrder.LITTLE_ENDIAN);
    require(in.getInt() == MAGIC, "does not begin as one");
    long bitmaps = in.getLong();
    // A file of over 2^31 rows is not read, so the high half of every position is 0.
    require(bitmaps == 0 || (bitmaps == 1 && in.getInt() == 0), "lists rows beyond any file's");
    RoaringBitmap stored = new RoaringBitmap();
    if (bitmaps == 1) {
      stored.deserialize(in.slice());
    }
    RoaringBitmapWriter<RoaringBitmap> positions = RoaringBitmapWriter.writer().get();
    long count = 0;
    int last = -1;
    for (IntIterator each = stored.getIntIterator();
        each.hasNext() && count <= cardinality;
        count++) {
      int position = each.next();
      require(position > last, "is out of order, or lists rows beyond any file's");
      positions.add(position);
      last = position;
    }
    require(count == cardinality, "does not list the " + cardinality + " rows that are counted");
    return positions.get();
  }

  private static void require(boolean holds, String otherwise) throws IOException {
    if (!holds) {
      throw new IOException("a deletion vector " + otherwise);
    }
  }
}
