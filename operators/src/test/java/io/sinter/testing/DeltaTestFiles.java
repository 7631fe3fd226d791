package io.sinter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import org.apache.commons.lang3.function.Failable;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.roaringbitmap.RoaringBitmap;

/** Writes and reads a Delta table's flat data files with Parquet's own library, and its vectors. */
public final class DeltaTestFiles {
  private static final Configuration HADOOP = new Configuration(false);
  private static final int MAGIC = Integer.reverseBytes(1681511377);

  private final Path root;
  private final Map<String, List<Map<String, Object>>> known = new ConcurrentHashMap<>();

  DeltaTestFiles(Path root) {
    this.root = root;
  }

  public Path resolve(String uri) {
    return root.resolve(URI.create(uri).getPath());
  }

  /** Returns the file's {@code add}. */
  public ObjectNode write(
      String schema, Map<String, String> footer, List<Map<String, Object>> rows) {
    MessageType type = MessageTypeParser.parseMessageType(schema);
    String uri = "part%20" + UUID.randomUUID() + ".parquet";
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(resolve(uri)))
            .withConf(HADOOP)
            .withType(type)
            .withExtraMetaData(footer)
            .build()) {
      for (Map<String, Object> row : rows) {
        Group group = new SimpleGroup(type);
        row.forEach(
            (name, value) -> {
              if (value instanceof Long number) {
                group.add(name, number);
              } else if (value instanceof Integer number) {
                group.add(name, number);
              } else if (value instanceof Double number) {
                group.add(name, number);
              } else if (value != null) {
                group.add(name, (String) value);
              }
            });
        writer.write(group);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    ObjectNode add =
        DeltaTestTable.JSON
            .createObjectNode()
            .put("path", uri)
            .put("size", resolve(uri).toFile().length())
            .put("modificationTime", System.currentTimeMillis())
            .put("dataChange", true)
            .put("stats", "{\"numRecords\":" + rows.size() + "}");
    add.putObject("partitionValues");
    return add;
  }

  private ParquetFileReader open(String uri) throws IOException {
    return new ParquetFileReader(
        new LocalInputFile(resolve(uri)),
        org.apache.parquet.HadoopReadOptions.builder(HADOOP).build());
  }

  public FileMetaData footer(String uri) {
    try (ParquetFileReader file = open(uri)) {
      return file.getFileMetaData();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Each row's values that are not null, by their stored names. The file must still be there. */
  public List<Map<String, Object>> read(String uri) {
    assertThat(resolve(uri)).exists();
    return known.computeIfAbsent(uri, any -> Failable.get(() -> decode(uri)));
  }

  private List<Map<String, Object>> decode(String uri) throws IOException {
    List<Map<String, Object>> rows = new ArrayList<>();
    try (ParquetFileReader file = open(uri)) {
      MessageType type = file.getFileMetaData().getSchema();
      for (PageReadStore pages = file.readNextRowGroup();
          pages != null;
          pages = file.readNextRowGroup()) {
        var reader =
            new ColumnIOFactory()
                .getColumnIO(type)
                .getRecordReader(pages, new GroupRecordConverter(type));
        for (long row = 0; row < pages.getRowCount(); row++) {
          rows.add(values(reader.read(), type));
        }
      }
    }
    return rows;
  }

  private static Map<String, Object> values(Group row, MessageType type) {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < type.getFieldCount(); i++) {
      if (row.getFieldRepetitionCount(i) > 0) {
        values.put(
            type.getFieldName(i),
            switch (type.getType(i).asPrimitiveType().getPrimitiveTypeName()) {
              case INT64 -> row.getLong(i, 0);
              case INT32 -> row.getInteger(i, 0);
              default -> row.getValueToString(i, 0);
            });
      }
    }
    return values;
  }

  /** A descriptor for each set of positions. */
  List<ObjectNode> vectors(List<List<Long>> all, boolean inline) {
    UUID id = UUID.randomUUID();
    List<ObjectNode> descriptors = new ArrayList<>();
    try (DataOutputStream out =
        new DataOutputStream(
            inline || all.isEmpty()
                ? new ByteArrayOutputStream()
                : Files.newOutputStream(
                    Files.createDirectories(root.resolve("ab"))
                        .resolve("deletion_vector_" + id + ".bin")))) {
      out.write(1);
      for (List<Long> positions : all) {
        byte[] vector = serialize(positions);
        ObjectNode descriptor =
            DeltaTestTable.JSON
                .createObjectNode()
                .put("storageType", inline ? "i" : "u")
                .put(
                    "pathOrInlineDv",
                    inline ? Base85Codec.encodeBytes(vector) : "ab" + Base85Codec.encodeUUID(id))
                .put("sizeInBytes", vector.length)
                .put("cardinality", positions.size());
        descriptors.add(inline ? descriptor : descriptor.put("offset", out.size()));
        out.writeInt(vector.length);
        out.write(vector);
        out.writeInt(checksum(vector));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return descriptors;
  }

  private static int checksum(byte[] vector) {
    CRC32 checksum = new CRC32();
    checksum.update(vector);
    return (int) checksum.getValue();
  }

  private static byte[] serialize(List<Long> positions) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(MAGIC);
    out.writeLong(Long.reverseBytes(1));
    out.writeInt(0);
    RoaringBitmap.bitmapOf(positions.stream().mapToInt(Long::intValue).toArray()).serialize(out);
    return bytes.toByteArray();
  }

  /** Null unless the action has a vector in a file. */
  public Path vectorFile(JsonNode add) {
    String text = add.at("/deletionVector/pathOrInlineDv").asText();
    int split = text.length() - 20;
    return add.at("/deletionVector/storageType").asText().equals("u")
        ? root.resolve(text.substring(0, split))
            .resolve("deletion_vector_" + Base85Codec.decodeUUID(text.substring(split)) + ".bin")
        : null;
  }

  Set<Long> deleted(JsonNode add) {
    JsonNode descriptor = add.get("deletionVector");
    if (descriptor == null) {
      return Set.of();
    }
    int size = descriptor.get("sizeInBytes").asInt();
    byte[] vector = new byte[size];
    if (vectorFile(add) == null) {
      vector = Base85Codec.decodeBytes(descriptor.get("pathOrInlineDv").asText(), size);
    } else {
      ByteBuffer file = ByteBuffer.wrap(Failable.get(() -> Files.readAllBytes(vectorFile(add))));
      assertThat(file.get()).isOne();
      assertThat(file.position(descriptor.get("offset").asInt()).getInt()).isEqualTo(size);
      assertThat(file.get(vector).getInt()).isEqualTo(checksum(vector));
    }
    RoaringBitmap positions = new RoaringBitmap();
    ByteBuffer in = ByteBuffer.wrap(vector);
    assertThat(List.of(in.getInt(), Long.reverseBytes(in.getLong()), in.getInt()))
        .isEqualTo(List.of(MAGIC, 1L, 0));
    Failable.run(() -> positions.deserialize(in.slice()));
    assertThat(positions.getLongCardinality()).isEqualTo(descriptor.get("cardinality").asLong());
    return positions.stream().asLongStream().boxed().collect(Collectors.toSet());
  }
}
