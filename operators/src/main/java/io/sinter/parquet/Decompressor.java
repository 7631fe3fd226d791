package io.sinter.parquet;

import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.CodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/** Decompresses pages. One thread uses it for many files, since its state is costly to set up. */
final class Decompressor implements Closeable {
  private @Nullable ZstdDecompressCtx zstd;
  private @Nullable CodecFactory others;

  /** Fills exactly {@code out[outStart..outStart + outLength)}. */
  void decompress(
      CompressionCodec codec,
      byte[] in,
      int start,
      int length,
      byte[] out,
      int outStart,
      int outLength)
      throws IOException {
    int produced;
    if (outLength == 0) {
      return;
    } else if (codec == CompressionCodec.UNCOMPRESSED) {
      produced = length;
      System.arraycopy(in, start, out, outStart, Math.min(length, outLength));
    } else if (codec == CompressionCodec.ZSTD) {
      if (zstd == null) {
        zstd = new ZstdDecompressCtx();
      }
      produced = zstd.decompressByteArray(out, outStart, outLength, in, start, length);
    } else {
      if (others == null) {
        others = new CodecFactory(new Configuration(false), 0);
      }
      produced =
          others
              .getDecompressor(CompressionCodecName.fromParquet(codec))
              .decompress(BytesInput.from(in, start, length), outLength)
              .toInputStream()
              .readNBytes(out, outStart, outLength);
    }
    if (produced != outLength) {
      throw new ParquetDecodingException(
          "a page holds " + produced + " bytes, and its header says " + outLength);
    }
  }

  @Override
  public void close() {
    if (zstd != null) {
      zstd.close();
    }
    if (others != null) {
      others.release();
    }
  }
}
