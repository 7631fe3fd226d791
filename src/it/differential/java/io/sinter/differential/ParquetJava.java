package io.sinter.differential;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericData;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.avro.io.Decoder;
import org.apache.iceberg.shaded.org.apache.avro.io.DecoderFactory;
import org.apache.iceberg.shaded.org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.iceberg.shaded.org.apache.parquet.avro.AvroWriteSupport;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.iceberg.shaded.org.apache.parquet.example.data.Group;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;

/** Parquet's own Java writer and reader, from the relocated copy in Iceberg's runtime jar. */
final class ParquetJava {
  private static final GenericData WITHOUT_CONVERSIONS = new GenericData();

  private ParquetJava() {}

  /** Writes records, which come in Avro's binary encoding, with parquet-avro. */
  static Map<String, Object> writeAvro(JsonNode request) throws IOException {
    Schema schema = new Schema.Parser().parse(request.get("schema").toString());
    Configuration conf = new Configuration(false);
    conf.setBoolean(
        AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, request.get("two_level").asBoolean());
    MessageType converted = new AvroSchemaConverter(conf).convert(schema);
    MessageType type =
        new MessageType(
            converted.getName(),
            converted.getFields().stream()
                .map(field -> withIds(field, "", request.get("ids")))
                .toList());
    var records =
        new GenericDatumReader<Object>(schema, schema, WITHOUT_CONVERSIONS) {
          @Override
          protected Object newMap(Object old, int size) {
            return new LinkedHashMap<>();
          }

          /** Avro's own array of doubles rounds them to floats. */
          @Override
          protected Object newArray(Object old, int size, Schema of) {
            return new ArrayList<>();
          }
        };
    Decoder encoded =
        DecoderFactory.get().binaryDecoder(request.get("records").binaryValue(), null);
    var support = new AvroWriteSupport<>(type, schema, WITHOUT_CONVERSIONS);
    try (ParquetWriter<Object> writer =
        new Builder(request.get("path").asText(), support)
            .withConf(conf)
            .withCompressionCodec(CompressionCodecName.valueOf(request.get("codec").asText()))
            .withWriterVersion(WriterVersion.fromString(request.get("pages").asText()))
            .withDictionaryEncoding(request.get("dictionary").asBoolean())
            .withDictionaryPageSize(request.get("dictionary_bytes").asInt())
            .withByteStreamSplitEncoding(request.get("split").asBoolean())
            .withPageWriteChecksumEnabled(request.get("checksums").asBoolean())
            .withPageSize(16 << 10)
            .withMinRowCountForPageSizeCheck(1)
            .withPageRowCountLimit(request.get("page_rows").asInt())
            .withRowGroupRowCountLimit(request.get("group_rows").asInt())
            .build()) {
      for (int i = request.get("rows").asInt(); i > 0; i--) {
        writer.write(records.read(null, encoded));
      }
    }
    return Map.of();
  }

  private static Type withIds(Type type, String parent, JsonNode idsByPath) {
    String path = parent + "/" + type.getName();
    Type result = type;
    if (!type.isPrimitive()) {
      var fields = type.asGroupType().getFields().stream();
      result =
          type.asGroupType()
              .withNewFields(fields.map(field -> withIds(field, path, idsByPath)).toList());
    }
    return idsByPath.has(path) ? result.withId(idsByPath.get(path).asInt()) : result;
  }

  /** Writes what Parquet's example reader sees in a file to a sound one. */
  static Map<String, Object> copy(String from, String to) throws IOException {
    MessageType type;
    try (var footer = ParquetFileReader.open(new LocalInputFile(Path.of(from)))) {
      List<Type> fields = footer.getFileMetaData().getSchema().getFields();
      type = new MessageType("copy", fields.stream().map(ParquetJava::widened).toList());
    }
    var source = new org.apache.hadoop.fs.Path(from);
    try (var reader = ParquetReader.builder(new GroupReadSupport(), source).build();
        var writer =
            ExampleParquetWriter.builder(new LocalOutputFile(Path.of(to))).withType(type).build()) {
      for (Group row = reader.read(); row != null; row = reader.read()) {
        writer.write(row);
      }
    }
    return Map.of();
  }

  /** This reader gives all 32 bits of a small integer, and the copy's reader must not cut them. */
  private static Type widened(Type type) {
    if (!type.isPrimitive()) {
      GroupType group = type.asGroupType();
      return group.withNewFields(group.getFields().stream().map(ParquetJava::widened).toList());
    }
    return type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer
            && integer.getBitWidth() < 32
        ? type.asPrimitiveType().withLogicalTypeAnnotation(null)
        : type;
  }

  /** AvroParquetWriter's own builder has no way to give fields their ids. */
  private static final class Builder extends ParquetWriter.Builder<Object, Builder> {
    private final WriteSupport<Object> support;

    Builder(String path, WriteSupport<Object> support) {
      super(new LocalOutputFile(Path.of(path)));
      this.support = support;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // Deprecated, and yet abstract.
    protected WriteSupport<Object> getWriteSupport(Configuration conf) {
      return support;
    }
  }
}
