package io.sinter.verify.splice;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.parquet.read.ParquetFile;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.read.ThriftReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.iceberg.shaded.org.apache.parquet.shaded.org.apache.thrift.TBase;

/** A Parquet file with its whole footer. It takes the blame for whatever cannot be read of it. */
record OpenFile(DataFile entry, FetchedFile bytes, ParquetFile parquet) {
  /** No header or index has a list or string that is longer. */
  private static final int MAX_ELEMENTS = 1 << 24;

  static OpenFile of(DataFile entry, IOSupplier<FetchedFile> fetch, ParquetOpener opener) {
    return reading(
        entry,
        () -> {
          FetchedFile bytes = fetch.get();
          return new OpenFile(entry, bytes, opener.open(bytes));
        });
  }

  static <T> T reading(DataFile entry, IOSupplier<T> step) {
    try {
      return step.get();
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(entry.location(), e);
    }
  }

  static <T extends TBase<?, ?>> T parse(T empty, InputStream in) {
    return ThriftReader.read(empty, in, MAX_ELEMENTS);
  }

  FileMetaData footer() {
    return parquet.footer();
  }

  String location() {
    return entry.location();
  }

  List<RowGroup> groups() {
    return footer().row_groups;
  }

  ByteBuffer read(long offset, long size) {
    return reading(entry, () -> bytes.read(offset, Math.toIntExact(size)).slice());
  }

  void requireRowCount() {
    long rows = groups().stream().mapToLong(group -> group.num_rows).sum();
    if (rows != entry.recordCount()) {
      throw FetchedFile.miscounted(entry, String.valueOf(rows));
    }
  }

  /** A new end for the file: a footer without some of its row groups. */
  byte[] endWithout(Set<Integer> hidden) {
    FileMetaData rest = footer().deepCopy().setRow_groups(new ArrayList<>()).setNum_rows(0);
    for (int i = 0; i < groups().size(); i++) {
      if (!hidden.contains(i)) {
        rest.row_groups.add(groups().get(i));
        rest.num_rows += groups().get(i).num_rows;
      }
    }
    return reading(
        entry,
        () -> {
          ByteArrayOutputStream end = new ByteArrayOutputStream();
          Util.writeFileMetaData(rest, end);
          BytesUtils.writeIntLittleEndian(end, end.size());
          end.write(ParquetFileWriter.MAGIC);
          return end.toByteArray();
        });
  }
}
