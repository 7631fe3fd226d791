package io.sinter.format.fetch;

import io.sinter.Internal;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;

/** Sizes come from the file, and a damaged one must not exhaust the heap. */
@Internal
public final class SizeLimit {
  private static final long MAX_BYTES = Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);

  private SizeLimit() {}

  public static int affordable(int size, String what) {
    if (size < 0) {
      throw new ParquetDecodingException("a " + what + " claims " + size + " bytes");
    } else if (size > MAX_BYTES) {
      throw new ParquetDecodingException(
          "a %s claims %d bytes, over a quarter of the heap or 1 GiB".formatted(what, size));
    }
    return size;
  }
}
