package io.sinter.guarantees;

import io.sinter.catalog.CatalogConfig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.SchemaBuilder;
import org.apache.iceberg.shaded.org.apache.avro.file.DataFileWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.shaded.org.apache.orc.OrcFile;
import org.apache.iceberg.shaded.org.apache.orc.TypeDescription;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.iceberg.shaded.org.apache.orc.storage.ql.exec.vector.StructColumnVector;
import org.apache.iceberg.shaded.org.apache.parquet.avro.AvroParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;

/** Files as Hive writes them: no field ids, no partition column, and their own column order. */
final class ImportedFiles {
  private static final Configuration HADOOP = new CatalogConfig(Map.of()).hadoop();
  private static final Schema OWNER =
      SchemaBuilder.record("owner").fields().optionalString("name").endRecord();
  private static final Schema ROW =
      SchemaBuilder.record("row")
          .fields()
          .name("owner")
          .type()
          .optional()
          .type(OWNER)
          .optionalString("first")
          .requiredLong("id")
          .endRecord();

  private ImportedFiles() {}

  static void write(FileFormat format, Path file, int rows) throws IOException {
    if (format == FileFormat.ORC) {
      writeOrc(file, rows);
    } else if (format == FileFormat.PARQUET) {
      try (var writer =
          AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(file))
              .withSchema(ROW)
              .withConf(HADOOP)
              .build()) {
        for (long id = 0; id < rows; id++) {
          writer.write(row(id));
        }
      }
    } else {
      try (var writer = new DataFileWriter<GenericRecord>(new GenericDatumWriter<>(ROW))) {
        writer.create(ROW, file.toFile());
        for (long id = 0; id < rows; id++) {
          writer.append(row(id));
        }
      }
    }
  }

  private static GenericRecord row(long id) {
    return new GenericRecordBuilder(ROW)
        .set("owner", new GenericRecordBuilder(OWNER).set("name", "name " + id).build())
        .set("first", "first " + id)
        .set("id", id)
        .build();
  }

  private static void writeOrc(Path file, int rows) throws IOException {
    var type =
        TypeDescription.fromString("struct<owner:struct<name:string>,first:string,id:bigint>");
    var batch = type.createRowBatch();
    for (int id = 0; id < rows; id++) {
      set(((StructColumnVector) batch.cols[0]).fields[0], id, "name " + id);
      set(batch.cols[1], id, "first " + id);
      ((LongColumnVector) batch.cols[2]).vector[id] = id;
    }
    batch.size = rows;
    try (var writer =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toString()),
            OrcFile.writerOptions(HADOOP).setSchema(type))) {
      writer.addRowBatch(batch);
    }
  }

  private static void set(ColumnVector column, int row, String text) {
    ((BytesColumnVector) column).setVal(row, text.getBytes(StandardCharsets.UTF_8));
  }
}
