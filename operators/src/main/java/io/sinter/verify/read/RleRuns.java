package io.sinter.verify.read;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Reads Parquet's hybrid of repeated and bit-packed runs, with the library's unpacking routines.
 */
@SuppressWarnings("deprecation") // Those for arrays, which are faster than those for buffers.
final class RleRuns {
  private final ByteBuffer in;
  private final int width;
  private final BytePacker packer;
  private final int[] group = new int[8];
  private int inGroup;
  private int groupsLeft;
  private int repeatsLeft;
  private int repeated;

  RleRuns(ByteBuffer in, int width) {
    this.in = in;
    this.width = width;
    this.packer = Packer.LITTLE_ENDIAN.newBytePacker(width);
  }

  /** Takes the next values if they are all this one, and in one run. */
  boolean skip(int value, int count) {
    startRunIfDue();
    boolean skips = repeatsLeft >= count && repeated == value;
    repeatsLeft -= skips ? count : 0;
    return skips;
  }

  void read(int[] out, int count) {
    for (int done = 0; done < count; ) {
      startRunIfDue();
      if (inGroup > 0) {
        out[done++] = group[group.length - inGroup--];
      } else if (repeatsLeft > 0) {
        int taken = Math.min(repeatsLeft, count - done);
        Arrays.fill(out, done, done + taken, repeated);
        repeatsLeft -= taken;
        done += taken;
      } else {
        done += unpack(out, done, count - done);
      }
    }
  }

  /** Returns how many values went straight to the array; if none, they are in the group. */
  @SuppressWarnings("ByteBufferBackingArray") // Pages wrap whole arrays.
  private int unpack(int[] out, int start, int wanted) {
    int whole = Math.min(Math.min(groupsLeft, wanted / 8), in.remaining() / Math.max(1, width));
    byte[] bytes = in.array();
    int at = in.position();
    if (whole == 0) {
      // A last group may lack its padding.
      byte[] padded = new byte[width];
      in.get(padded, 0, Math.min(width, in.remaining()));
      packer.unpack8Values(padded, 0, group, 0);
      inGroup = group.length;
      groupsLeft--;
      return 0;
    }
    int done = 0;
    for (; done + 4 <= whole; done += 4) {
      packer.unpack32Values(bytes, at + done * width, out, start + done * 8);
    }
    for (; done < whole; done++) {
      packer.unpack8Values(bytes, at + done * width, out, start + done * 8);
    }
    in.position(at + whole * width);
    groupsLeft -= whole;
    return whole * 8;
  }

  private void startRunIfDue() {
    while (inGroup == 0 && groupsLeft == 0 && repeatsLeft == 0) {
      int header = 0;
      int shift = 0;
      byte part;
      do {
        part = in.get();
        header += (part & 0x7F) << shift;
        shift += 7;
      } while (part < 0);
      if (header % 2 != 0) {
        groupsLeft = header >>> 1;
      } else {
        repeatsLeft = header >>> 1;
        repeated = 0;
        for (int i = 0; i < BytesUtils.paddedByteCountFromBits(width); i++) {
          repeated += Byte.toUnsignedInt(in.get()) << (Byte.SIZE * i);
        }
      }
    }
  }
}
