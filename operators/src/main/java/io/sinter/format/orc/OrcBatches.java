package io.sinter.format.orc;

import io.sinter.Internal;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.shaded.org.apache.orc.OrcFile;
import org.apache.iceberg.shaded.org.apache.orc.Reader;
import org.apache.iceberg.shaded.org.apache.orc.RecordReader;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** The row batches of an ORC file, as ORC's own reader decodes them. */
@Internal
public final class OrcBatches implements Closeable {
  private final Reader reader;
  private @Nullable RecordReader rows;
  private @Nullable VectorizedRowBatch batch;

  public OrcBatches(InputFile file) throws IOException {
    OrcFile.ReaderOptions options =
        OrcFile.readerOptions(new Configuration(false))
            .useUTCTimestamp(true)
            .filesystem(new OneFile(file))
            .maxLength(file.getLength());
    this.reader = OrcFile.createReader(new Path("file.orc"), options);
    // In another calendar than its writer's, the reader would change the numbers of old dates.
    options.convertToProlepticGregorian(reader.writerUsedProlepticGregorian());
  }

  public TypeDescription schema() {
    return reader.getSchema();
  }

  /**
   * The next rows, which are valid until the next call, or null at the end.
   *
   * @param leaves the primitive columns to read, numbered in order. The same on every call
   */
  public @Nullable VectorizedRowBatch next(List<Integer> leaves) throws IOException {
    if (rows == null || batch == null) {
      List<TypeDescription> all =
          IntStream.rangeClosed(0, schema().getMaximumId())
              .mapToObj(schema()::findSubtype)
              .filter(type -> type.getCategory().isPrimitive())
              .toList();
      boolean[] included = new boolean[schema().getMaximumId() + 1];
      included[0] = true;
      for (int leaf : leaves) {
        for (TypeDescription type = all.get(leaf); type != null; type = type.getParent()) {
          included[type.getId()] = true;
        }
      }
      rows = reader.rows(reader.options().include(included));
      batch = schema().createRowBatch();
    }
    return rows.nextBatch(batch) ? batch : null;
  }

  @Override
  public void close() throws IOException {
    try (reader) {
      if (rows != null) {
        rows.close();
      }
    }
  }

  /** ORC reads only through Hadoop, and asks it for nothing but a stream. */
  private static final class OneFile extends FilterFileSystem {
    private final InputFile file;

    OneFile(InputFile file) {
      this.file = file;
    }

    @Override
    public FSDataInputStream open(Path path) {
      SeekableInputStream in = file.newStream();
      return new FSDataInputStream(
          new FSInputStream() {
            @Override
            public void seek(long position) throws IOException {
              in.seek(position);
            }

            @Override
            public long getPos() throws IOException {
              return in.getPos();
            }

            @Override
            public boolean seekToNewSource(long position) {
              return false;
            }

            @Override
            public int read() throws IOException {
              return in.read();
            }

            @Override
            public int read(byte[] out, int start, int length) throws IOException {
              return in.read(out, start, length);
            }

            @Override
            public void close() throws IOException {
              in.close();
            }
          });
    }
  }
}
