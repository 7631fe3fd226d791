package io.sinter.task;

import io.sinter.Internal;
import io.sinter.io.ScratchBytes;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.roaringbitmap.RoaringBitmap;

/** Some rows of each of a task's inputs, on their way to the committer. */
@Internal
public record PositionBitmaps(int count, ScratchBytes bytes) implements Serializable {
  public static final PositionBitmaps NONE = new PositionBitmaps(0, ScratchBytes.NONE);

  public static PositionBitmaps of(List<RoaringBitmap> bitmaps, Supplier<OutputFile> spill) {
    long size = bitmaps.stream().mapToLong(RoaringBitmap::serializedSizeInBytes).sum();
    return new PositionBitmaps(
        bitmaps.size(),
        ScratchBytes.write(
            size,
            spill,
            out -> {
              for (RoaringBitmap bitmap : bitmaps) {
                bitmap.serialize(out);
              }
            }));
  }

  public List<RoaringBitmap> read(FileIO io) {
    List<RoaringBitmap> bitmaps = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(new BufferedInputStream(bytes.open(io)))) {
      for (int i = 0; i < count; i++) {
        RoaringBitmap bitmap = new RoaringBitmap();
        bitmap.deserialize(in);
        bitmaps.add(bitmap);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bitmaps;
  }

  public Optional<String> location() {
    return bytes.location();
  }
}
