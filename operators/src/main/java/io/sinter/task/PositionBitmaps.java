package io.sinter.task;

import io.sinter.Internal;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Bitmaps on their way to the committer: in the record if they are small, or else in a file. */
@Internal
public final class PositionBitmaps implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long MAX_INLINE_BYTES = 256 * 1024;

  public static final PositionBitmaps NONE = new PositionBitmaps(0, new byte[0], null);

  private final int count;
  private final byte[] inline;
  private final @Nullable String location;

  private PositionBitmaps(int count, byte[] inline, @Nullable String location) {
    this.count = count;
    this.inline = inline;
    this.location = location;
  }

  public static PositionBitmaps of(List<RoaringBitmap> bitmaps, Supplier<OutputFile> spill) {
    if (bitmaps.stream().mapToLong(RoaringBitmap::serializedSizeInBytes).sum() > MAX_INLINE_BYTES) {
      OutputFile file = spill.get();
      write(bitmaps, new BufferedOutputStream(file.create()));
      return new PositionBitmaps(bitmaps.size(), new byte[0], file.location());
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(bitmaps, bytes);
    return new PositionBitmaps(bitmaps.size(), bytes.toByteArray(), null);
  }

  private static void write(List<RoaringBitmap> bitmaps, OutputStream stream) {
    try (DataOutputStream out = new DataOutputStream(stream)) {
      for (RoaringBitmap bitmap : bitmaps) {
        bitmap.serialize(out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public List<RoaringBitmap> read(FileIO io) {
    InputStream stream =
        location == null
            ? new ByteArrayInputStream(inline)
            : new BufferedInputStream(io.newInputFile(location).newStream());
    List<RoaringBitmap> bitmaps = new ArrayList<>();
    try (DataInputStream in = new DataInputStream(stream)) {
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

  /** The file that holds them, which is of no use once the task is settled. */
  public Optional<String> location() {
    return Optional.ofNullable(location);
  }
}
