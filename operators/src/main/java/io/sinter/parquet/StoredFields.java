package io.sinter.parquet;

import io.sinter.Internal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.orc.OrcProto;
import org.apache.iceberg.shaded.org.apache.orc.impl.ReaderImpl;
import org.apache.iceberg.shaded.org.apache.parquet.format.SchemaElement;
import org.apache.iceberg.types.TypeUtil;

/**
 * Reads which fields a data file stores from the file's own schema. Its manifest entry would not
 * tell, since metrics are optional.
 */
@Internal
public final class StoredFields {
  /** Room for the footer of an ORC file with thousands of columns. */
  private static final int ORC_TAIL_BYTES = 1 << 20;

  private StoredFields() {}

  /** The ids of its fields at every depth; none for an imported file, which has only names. */
  public static Set<Integer> ids(FileIO io, DataFile file) {
    try {
      InputFile input = io.newInputFile(file.location());
      return switch (file.format()) {
        case PARQUET -> parquet(input);
        case AVRO -> avro(input);
        case ORC -> orc(input);
        default -> throw new IllegalArgumentException("Format " + file.format() + " has no rows");
      };
    } catch (IOException | RuntimeException e) {
      throw Fetched.unreadable(file.location(), e);
    }
  }

  private static Set<Integer> parquet(InputFile input) throws IOException {
    Set<Integer> ids = new HashSet<>();
    for (SchemaElement field : ParquetFile.footer(Fetched.endOf(input)).getSchema()) {
      if (field.isSetField_id()) {
        ids.add(field.getField_id());
      }
    }
    return ids;
  }

  private static Set<Integer> avro(InputFile input) throws IOException {
    try (InputStream in = input.newStream();
        DataFileStream<Object> header = new DataFileStream<>(in, new GenericDatumReader<>())) {
      Schema schema = header.getSchema();
      return schema.getFields().stream().allMatch(AvroSchemaUtil::hasFieldId)
          ? TypeUtil.indexById(AvroSchemaUtil.toIceberg(schema).asStruct()).keySet()
          : Set.of();
    }
  }

  @SuppressWarnings("deprecation") // ORC's other ways to a footer need a Hadoop file system.
  private static Set<Integer> orc(InputFile input) throws IOException {
    long end = input.getLength();
    int size = (int) Math.min(end, ORC_TAIL_BYTES);
    byte[] tail = Fetched.request(input, end - size, size);
    Set<Integer> ids = new HashSet<>();
    for (OrcProto.Type type : ReaderImpl.extractFileTail(ByteBuffer.wrap(tail)).getTypes()) {
      type.getAttributesList().stream()
          .filter(attribute -> attribute.getKey().equals("iceberg.id"))
          .forEach(attribute -> ids.add(Integer.parseInt(attribute.getValue())));
    }
    return ids;
  }
}
