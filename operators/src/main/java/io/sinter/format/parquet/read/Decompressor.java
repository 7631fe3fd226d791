package io.sinter.format.parquet.read;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.shaded.io.airlift.compress.lz4.Lz4Decompressor;
import org.apache.iceberg.shaded.io.airlift.compress.lzo.LzoDecompressor;
import org.apache.iceberg.shaded.io.airlift.compress.snappy.SnappyDecompressor;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.brotli.dec.BrotliInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses pages. One thread uses it for many files, since its state is costly to set up.
 *
 * <p>Parquet's own codecs allocate whatever a damaged frame claims, and lack Brotli and LZO.
 */
final class Decompressor implements Closeable {
  /** One of the libraries' methods that return how many bytes they produced. */
  private interface Codec {
    int decompress(byte[] in, int start, int length, byte[] out, int outStart, int outLength)
        throws IOException;
  }

  private static final Codec SNAPPY = new SnappyDecompressor()::decompress;
  private static final Codec LZ4 = new Lz4Decompressor()::decompress;
  private static final Codec LZO = new LzoDecompressor()::decompress;

  private @Nullable ZstdDecompressCtx zstd;

  /** Fills exactly {@code out[outStart..outStart + outLength)}. */
  void decompress(
      CompressionCodec codec,
      byte[] in,
      int start,
      int length,
      byte[] out,
      int outStart,
      int outLength) {
    int produced;
    try {
      produced =
          outLength == 0 ? 0 : of(codec).decompress(in, start, length, out, outStart, outLength);
    } catch (IOException | RuntimeException e) {
      throw new ParquetDecodingException("a page is not valid " + codec, e);
    }
    if (produced != outLength) {
      throw new ParquetDecodingException(
          "a page holds " + produced + " bytes, and its header says " + outLength);
    }
  }

  private Codec of(CompressionCodec codec) {
    return switch (codec) {
      case UNCOMPRESSED -> Decompressor::copy;
      case ZSTD -> this::zstd;
      case SNAPPY -> SNAPPY;
      case GZIP ->
          (in, start, length, out, at, size) ->
              drain(
                  new GZIPInputStream(new ByteArrayInputStream(in, start, length), 8192),
                  out,
                  at,
                  size);
      case BROTLI ->
          (in, start, length, out, at, size) ->
              drain(
                  new BrotliInputStream(new ByteArrayInputStream(in, start, length)),
                  out,
                  at,
                  size);
      case LZ4_RAW -> LZ4;
      case LZ4 -> maybeFramed(LZ4);
      case LZO -> maybeFramed(LZO);
    };
  }

  private static int copy(byte[] in, int start, int length, byte[] out, int at, int size) {
    System.arraycopy(in, start, out, at, Math.min(length, size));
    return length;
  }

  private int zstd(byte[] in, int start, int length, byte[] out, int at, int size) {
    if (zstd == null) {
      zstd = new ZstdDecompressCtx();
    }
    return zstd.decompressByteArray(out, at, size, in, start, length);
  }

  /** Reading past the end makes the stream check its trailer. */
  private static int drain(InputStream stream, byte[] out, int at, int size) throws IOException {
    try (stream) {
      return stream.readNBytes(out, at, size) + (stream.read() < 0 ? 0 : 1);
    }
  }

  /** Java's writers put Hadoop's frames around the blocks of these codecs, and others did not. */
  private static Codec maybeFramed(Codec blocks) {
    return (in, start, length, out, at, size) -> {
      try {
        return unframe(blocks, ByteBuffer.wrap(in, start, length), in, out, at, size);
      } catch (IOException | RuntimeException notFramed) {
        return blocks.decompress(in, start, length, out, at, size);
      }
    };
  }

  /** A frame is the size of its contents, and then blocks, each after its stored size. */
  private static int unframe(
      Codec blocks, ByteBuffer frames, byte[] in, byte[] out, int at, int size) throws IOException {
    int done = 0;
    while (frames.hasRemaining()) {
      long end = (long) done + frames.getInt();
      while (done < end) {
        int stored = frames.getInt();
        int start = Objects.checkFromIndexSize(frames.position(), stored, frames.limit());
        frames.position(start + stored);
        done += blocks.decompress(in, start, stored, out, at + done, size - done);
      }
      if (done != end) {
        throw new IOException("a frame is not of the size that it claims");
      }
    }
    return done;
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
  }
}
