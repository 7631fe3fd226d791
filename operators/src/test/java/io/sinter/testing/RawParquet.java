package io.sinter.testing;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.OffsetIndex;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;

/** A Parquet file on the local disk, to look into or to change in place. */
public final class RawParquet {
  public final FileMetaData footer;

  /** All that comes before the footer. */
  public byte[] body;

  private final Path path;

  public RawParquet(DataFile file) {
    this.path = Path.of(file.location());
    try {
      byte[] all = Files.readAllBytes(path);
      int size = ByteBuffer.wrap(all).order(ByteOrder.LITTLE_ENDIAN).getInt(all.length - 8);
      this.body = Arrays.copyOf(all, all.length - 8 - size);
      this.footer = Util.readFileMetaData(new ByteArrayInputStream(all, body.length, size));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes Iceberg's own writer end a row group after every so many rows. */
  public static void writeGroupsOf(TestTable table, int rows) {
    UpdateProperties update = table.table().updateProperties();
    Map.of(
            TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, 1,
            TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, rows,
            TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, rows)
        .forEach((key, value) -> update.set(key, value.toString()));
    update.commit();
  }

  /** Makes the table ask for row groups of this many times the size of a file's first. */
  public static void askForGroupsOf(TestTable table, double times, DataFile file) {
    long bytes = new RawParquet(file).footer.row_groups.get(0).total_compressed_size;
    table
        .table()
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, Long.toString((long) (times * bytes)))
        .commit();
  }

  public ColumnChunk chunk(int group, int column) {
    return footer.row_groups.get(group).columns.get(column);
  }

  public ColumnMetaData meta(int group, int column) {
    return chunk(group, column).meta_data;
  }

  public List<Long> groupRows() {
    return footer.row_groups.stream().map(group -> group.num_rows).toList();
  }

  /** The row groups that the footer says were copied as bytes. */
  public List<Integer> spliced() {
    return footer.key_value_metadata.stream()
        .filter(each -> each.key.equals("sinter.spliced-row-groups"))
        .flatMap(each -> Stream.of(each.value.split(",")))
        .map(Integer::valueOf)
        .toList();
  }

  public void editColumnIndex(ColumnChunk chunk, Consumer<ColumnIndex> edit) throws IOException {
    ColumnIndex index = Util.readColumnIndex(from(chunk.column_index_offset));
    edit.accept(index);
    chunk.setColumn_index_offset(body.length);
    chunk.setColumn_index_length(append(out -> Util.writeColumnIndex(index, out)));
  }

  public void editOffsetIndex(ColumnChunk chunk, Consumer<OffsetIndex> edit) throws IOException {
    OffsetIndex index = Util.readOffsetIndex(from(chunk.offset_index_offset));
    edit.accept(index);
    chunk.setOffset_index_offset(body.length);
    chunk.setOffset_index_length(append(out -> Util.writeOffsetIndex(index, out)));
  }

  private ByteArrayInputStream from(long offset) {
    return new ByteArrayInputStream(body, (int) offset, body.length);
  }

  private int append(IOConsumer<ByteArrayOutputStream> write) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(body);
    write.accept(out);
    int added = out.size() - body.length;
    body = out.toByteArray();
    return added;
  }

  /** Returns the file's new length. */
  public long save() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(body);
    Util.writeFileMetaData(footer, out);
    int size = out.size() - body.length;
    out.write(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(size).array());
    out.write("PAR1".getBytes(StandardCharsets.US_ASCII));
    Files.write(path, out.toByteArray());
    Files.deleteIfExists(path.resolveSibling("." + path.getFileName() + ".crc"));
    return out.size();
  }
}
