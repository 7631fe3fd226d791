package io.sinter.format.avro;

import io.sinter.Internal;
import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.shaded.org.apache.avro.file.CodecFactory;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileStream;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Copies an Avro file in its own schema and with its own header, converting no value. */
@Internal
public final class AvroCopy {
  private static final int DEFLATE_LEVEL = 6;

  private AvroCopy() {}

  /** Edits these fields in every record, and returns the copy's length. */
  public static long withFields(
      InputFile from, OutputFile to, Map<String, Function<@Nullable Object, Object>> edits)
      throws IOException {
    try (var in = new DataFileStream<GenericRecord>(from.newStream(), new GenericDatumReader<>());
        var out = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>())) {
      for (String key : in.getMetaKeys()) {
        if (!DataFileWriter.isReservedMeta(key)) {
          out.setMeta(key, in.getMeta(key));
        }
      }
      out.setCodec(CodecFactory.deflateCodec(DEFLATE_LEVEL)).create(in.getSchema(), to.create());
      for (GenericRecord record : in) {
        edits.forEach((field, edit) -> record.put(field, edit.apply(record.get(field))));
        out.append(record);
      }
    }
    return to.toInputFile().getLength();
  }
}
