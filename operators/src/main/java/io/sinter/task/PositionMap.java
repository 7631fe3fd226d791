package io.sinter.task;

import io.sinter.Internal;
import io.sinter.io.ScratchBytes;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Where a task that sorts has put its rows. It holds a number of fixed width for each row that the
 * task took, in the order of the inputs, so one row is looked up without reading the others.
 *
 * @param taken per input, the rows that are in the task's outputs
 * @param places each row's place in those outputs, counted through all of them
 */
@Internal
public record PositionMap(PositionBitmaps taken, int rows, ScratchBytes places)
    implements Serializable {
  private static final int BLOCK_ROWS = 16 * 1024;

  /** Writes the places of the rows that were taken, which {@code next} gives in their order. */
  public static PositionMap write(
      List<RoaringBitmap> taken, IntSupplier next, Supplier<OutputFile> spill) {
    int rows = Math.toIntExact(taken.stream().mapToLong(RoaringBitmap::getLongCardinality).sum());
    int width = width(rows);
    ScratchBytes places =
        ScratchBytes.write(
            (long) rows * width,
            spill,
            out -> {
              byte[] block = new byte[BLOCK_ROWS * width];
              for (int left = rows; left > 0; left -= BLOCK_ROWS) {
                int length = Math.min(left, BLOCK_ROWS) * width;
                for (int at = 0; at < length; ) {
                  int place = next.getAsInt();
                  for (int b = 0; b < width; b++) {
                    block[at++] = (byte) (place >>> (b * Byte.SIZE));
                  }
                }
                out.write(block, 0, length);
              }
            });
    return new PositionMap(PositionBitmaps.of(taken, spill), rows, places);
  }

  /** The most that the maps of a sort of so many rows add to what it writes. */
  public static long maxBytes(long rows) {
    return rows * (Integer.BYTES + 1);
  }

  private static int width(int rows) {
    return Integer.BYTES - Integer.numberOfLeadingZeros(rows | 1) / Byte.SIZE;
  }

  public Reader open(FileIO io) {
    return new Reader(() -> places.open(io), rows);
  }

  public Stream<String> locations() {
    return Stream.concat(taken.location().stream(), places.location().stream());
  }

  /** Reads places, of rows in ascending order. */
  public static final class Reader implements AutoCloseable {
    private final Supplier<InputStream> source;
    private final int rows;
    private final int width;
    private final byte[] block;

    private @Nullable InputStream in;

    // The rows whose places are in the block.
    private int first;
    private int end;

    private Reader(Supplier<InputStream> source, int rows) {
      this.source = source;
      this.rows = rows;
      this.width = width(rows);
      this.block = new byte[Math.min(rows, BLOCK_ROWS) * width];
    }

    /** The place of the row before which the task took so many. */
    public int placeOf(int row) {
      if (row >= end) {
        readFrom(Objects.checkIndex(row, rows));
      }
      int place = 0;
      for (int b = 0; b < width; b++) {
        place |= (block[(row - first) * width + b] & 0xFF) << (b * Byte.SIZE);
      }
      return place;
    }

    private void readFrom(int row) {
      in = in == null ? source.get() : in;
      try {
        if (in instanceof SeekableInputStream file) {
          file.seek((long) row * width);
        } else {
          in.skipNBytes((long) (row - end) * width);
        }
        first = row;
        end = row + Math.min(BLOCK_ROWS, rows - row);
        IOUtils.readFully(in, block, 0, (end - first) * width);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(in);
    }
  }
}
