package io.sinter.foreign;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.testing.Compactor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesUtils;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.CompressionCodec;
import org.apache.iceberg.shaded.org.apache.parquet.format.DataPageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.format.FieldRepetitionType;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageHeader;
import org.apache.iceberg.shaded.org.apache.parquet.format.PageType;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.SchemaElement;
import org.apache.iceberg.shaded.org.apache.parquet.format.Type;
import org.apache.iceberg.shaded.org.apache.parquet.format.Util;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageTypeParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Codecs and encodings that Iceberg's own writer does not use, and sizes that cannot be. */
class EncodingTest {
  @TempDir Path dir;
  private ForeignTable foreign;

  @BeforeEach
  void createTable() {
    foreign = ForeignTable.of(dir, optional(1, "s", Types.StringType.get()));
  }

  /** A file of one optional string column, which has these pages. */
  private Path add(
      CompressionCodec codec, String writer, int rows, List<Encoding> encodings, byte[]... pages)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes("PAR1".getBytes(StandardCharsets.US_ASCII));
    Arrays.stream(pages).forEach(out::writeBytes);
    int size = out.size() - 4;
    ColumnMetaData column =
        new ColumnMetaData(Type.BYTE_ARRAY, encodings, List.of("s"), codec, rows, size, size, 4);
    List<SchemaElement> schema =
        List.of(
            new SchemaElement("m").setNum_children(1),
            new SchemaElement("s")
                .setType(Type.BYTE_ARRAY)
                .setRepetition_type(FieldRepetitionType.OPTIONAL));
    RowGroup group = new RowGroup(List.of(new ColumnChunk(4).setMeta_data(column)), size, rows);
    Util.writeFileMetaData(
        new FileMetaData(1, schema, rows, List.of(group)).setCreated_by(writer), out);
    return foreign.add(finish(out, out.size() - size - 4), rows);
  }

  private Path add(CompressionCodec codec, Encoding values, byte[] page) throws IOException {
    return add(codec, "test", 3, List.of(Encoding.RLE, values), page);
  }

  private Path finish(ByteArrayOutputStream out, int footer) throws IOException {
    out.writeBytes(BytesUtils.intToBytes(footer));
    out.writeBytes("PAR1".getBytes(StandardCharsets.US_ASCII));
    return Files.write(foreign.newFile(FileFormat.PARQUET), out.toByteArray());
  }

  private static byte[] page(int rows, Encoding levels, Encoding values, int size, String hex)
      throws IOException {
    byte[] stored = HexFormat.of().parseHex(hex.replace(" ", ""));
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Util.writePageHeader(
        new PageHeader(PageType.DATA_PAGE, size < 0 ? stored.length : size, stored.length)
            .setData_page_header(new DataPageHeader(rows, values, levels, Encoding.BIT_PACKED)),
        out);
    out.writeBytes(stored);
    return out.toByteArray();
  }

  /** Each is the 17 bytes of a page with "a", a null and "bc", stored as the codec's literals. */
  @ParameterizedTest
  @CsvSource({
    "BROTLI, 000110 %s 03",
    "LZ4_RAW, f002 %s",
    "LZ4, f002 %s",
    "LZ4, 00000011 00000013 f002 %s",
    "LZO, 00000011 00000015 22 %s 110000",
    "SNAPPY, 1140 %s"
  })
  void readsEveryCodec(CompressionCodec codec, String frame) throws IOException {
    String plain = "02000000 0305 01000000 61 02000000 6263";
    add(codec, Encoding.PLAIN, page(3, Encoding.RLE, Encoding.PLAIN, 17, frame.formatted(plain)));

    assertThat(foreign.compacted()).containsExactly("a", "null", "bc");
  }

  @ParameterizedTest
  @CsvSource({"lz4, LZ4_RAW", "brotli, ZSTD", "gzip, GZIP", "snappy, SNAPPY"})
  void writesACodecThatOtherEnginesRead(String property, CompressionCodecName written)
      throws IOException {
    foreign.add("optional binary s;", row -> row.append("s", "a"));
    foreign.set(TableProperties.PARQUET_COMPRESSION, property);

    assertThat(foreign.compacted()).containsExactly("a");
    assertThat(foreign.table.head().rows()).containsExactly(List.of("a"));
    Path file = Path.of(foreign.table.dataFiles().get(0).location());
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      assertThat(reader.getRowGroups().get(0).getColumns().get(0).getCodec()).isEqualTo(written);
    }
  }

  @Test
  void readsTheOldPackingOfLevels() throws IOException {
    add(
        CompressionCodec.UNCOMPRESSED,
        "parquet-mr",
        3,
        List.of(Encoding.BIT_PACKED, Encoding.PLAIN),
        page(3, Encoding.BIT_PACKED, Encoding.PLAIN, -1, "60 01000000 61 02000000 6263"));

    assertThat(foreign.compacted()).containsExactly("null", "a", "bc");
  }

  @Test
  void readsDeltaStringsFromAWriterThatLinkedItsPages() throws IOException {
    Encoding delta = Encoding.DELTA_BYTE_ARRAY;
    add(
        CompressionCodec.UNCOMPRESSED,
        "parquet-mr version 1.7.0 (build abc)",
        2,
        List.of(Encoding.RLE, delta),
        page(1, Encoding.RLE, delta, -1, "02000000 0201 8001040100 8001040106 616263"),
        page(1, Encoding.RLE, delta, -1, "02000000 0201 8001040104 8001040102 7a"));

    assertThat(foreign.compacted()).containsExactly("abc", "abz");
  }

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, PLAIN, 2000000000, 00, a page claims 2000000000 bytes",
    "SNAPPY, PLAIN, 17, ffffffff07 00, a page is not valid SNAPPY",
    "UNCOMPRESSED, PLAIN, -1, 05000000 ffffffff07, a page holds fewer values",
    "UNCOMPRESSED, PLAIN, -1, 03000000 01 0600, a page holds a run of no values",
    "UNCOMPRESSED, PLAIN, -1, ffffff7f 0601, a page's levels lie outside it",
    "UNCOMPRESSED, DELTA_BYTE_ARRAY, -1, 02000000 0601 800104ffffffff0700, a delta header that cannot be",
    "UNCOMPRESSED, DELTA_BYTE_ARRAY, -1, 02000000 0601 80010401feffffff07 8001040100, length cannot be"
  })
  void believesNoSizeThatAPageClaims(
      CompressionCodec codec, Encoding values, int size, String hex, String cause)
      throws IOException {
    assertUnreadable(add(codec, values, page(3, Encoding.RLE, values, size, hex)), cause);
  }

  @ParameterizedTest
  @CsvSource({"1502 19fc ffffffff07, 1", "fc, 100000", "f9, 100000"})
  void believesNoSizeOrDepthThatAFooterClaims(String hex, int times) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(HexFormat.of().parseHex(hex.replace(" ", "").repeat(times)));

    assertUnreadable(foreign.add(finish(out, out.size()), 1), "its FileMetaData is malformed");
  }

  /** Each leaf's entries are written as its repetition and definition levels. */
  @ParameterizedTest
  @CsvSource({
    "02 12, 02, columns m.key and m.value disagree on the shape of a row",
    "01, 00, columns m.key and m.value disagree on the shape of a row",
    "01 12, 01 12, column m.key continues an empty list"
  })
  void refusesLevelsThatDescribeNoRow(String keys, String values, String cause) throws IOException {
    var number = Types.IntegerType.get();
    foreign =
        ForeignTable.of(
            dir.resolve("maps"), optional(1, "m", Types.MapType.ofRequired(2, 3, number, number)));
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message m { optional group m (MAP) { repeated group e { required int32 k; required int32 v; } } }");
    Path file = foreign.newFile(FileFormat.PARQUET);
    ParquetFileWriter writer =
        new ParquetFileWriter(
            new LocalOutputFile(file), type, ParquetFileWriter.Mode.CREATE, 1, 0, 64, 64, false);
    writer.start();
    writer.startBlock(1);
    for (ColumnDescriptor column : type.getColumns()) {
      String[] entries = (column.getPath()[2].equals("k") ? keys : values).split(" ");
      String page = "";
      for (int level = 0; level < 2; level++) {
        page += "0%d000000".formatted(2 * entries.length);
        for (String entry : entries) {
          page += "020" + entry.charAt(level);
        }
      }
      byte[] bytes = HexFormat.of().parseHex(page + "07000000".repeat(entries.length));
      var rle = new ParquetMetadataConverter().getEncoding(Encoding.RLE);
      var plain = new ParquetMetadataConverter().getEncoding(Encoding.PLAIN);
      writer.startColumn(column, entries.length, CompressionCodecName.UNCOMPRESSED);
      writer.writeDataPage(entries.length, bytes.length, BytesInput.from(bytes), rle, rle, plain);
      writer.endColumn();
    }
    writer.endBlock();
    writer.end(Map.of());

    assertUnreadable(foreign.add(file, 1), cause);
  }

  @ParameterizedTest
  @CsvSource({"false, -1", "false, 65536", "true, 32768", "true, -32769"})
  void refusesASmallNumberThatIsNotSmall(boolean signed, int value) {
    foreign = ForeignTable.of(dir.resolve("small"), optional(1, "n", Types.LongType.get()));

    assertUnreadable(
        foreign.add("optional int32 n (INTEGER(16," + signed + "));", row -> row.add(0, value)),
        "column n holds over 16 bits");
  }

  private void assertUnreadable(Path file, String cause) {
    Problem problem = new Compactor(foreign.table, "rewrite-all=true").run().problem();

    assertThat(problem.code()).isEqualTo(Code.UNREADABLE_FILE);
    assertThat(problem.message()).contains("Cannot read " + file + ": ", cause);
  }
}
