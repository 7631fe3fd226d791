package io.sinter.format.parquet.write;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import io.sinter.format.column.GrowingBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.parquet.ParquetCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** Zstandard with one context for all pages; Parquet's codec sets up a new one for each. */
final class Compressor implements BytesInputCompressor {
  private static final String ZSTD_LEVEL = "parquet.compression.codec.zstd.level";
  private static final int DEFAULT_ZSTD_LEVEL = 3;

  private final ZstdCompressCtx context = new ZstdCompressCtx();
  private final GrowingBuffer out = new GrowingBuffer();

  private Compressor(int level) {
    context.setLevel(level);
  }

  /** The caller releases it. */
  static BytesInputCompressor of(WriteSettings settings) {
    String level = settings.level();
    if (settings.codec() == CompressionCodecName.ZSTD) {
      String chosen = level == null ? settings.properties().get(ZSTD_LEVEL) : level;
      return new Compressor(chosen == null ? DEFAULT_ZSTD_LEVEL : Integer.parseInt(chosen.trim()));
    }
    Configuration conf = new Configuration(false);
    settings.properties().forEach(conf::set);
    if (level != null && settings.codec() == CompressionCodecName.GZIP) {
      conf.set("zlib.compress.level", level);
    }
    return new ParquetCodecFactory(conf, settings.pageBytes()).getCompressor(settings.codec());
  }

  @Override
  @SuppressWarnings({"deprecation", "ByteBufferBackingArray"}) // The pages wrap a heap array.
  public BytesInput compress(BytesInput page) throws IOException {
    ByteBuffer in = page.toByteBuffer();
    out.reserve(Math.toIntExact(Zstd.compressBound(in.remaining())));
    int start = in.arrayOffset() + in.position();
    int length =
        context.compressByteArray(
            out.bytes, 0, out.bytes.length, in.array(), start, in.remaining());
    return BytesInput.from(out.bytes, 0, length);
  }

  @Override
  public CompressionCodecName getCodecName() {
    return CompressionCodecName.ZSTD;
  }

  @Override
  public void release() {
    context.close();
  }
}
