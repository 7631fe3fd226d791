package io.sinter.testing;

import io.sinter.catalog.CatalogConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.shaded.org.apache.avro.Schema;
import org.apache.iceberg.shaded.org.apache.avro.SchemaBuilder;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.shaded.org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.shaded.org.apache.parquet.avro.AvroParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.io.LocalOutputFile;

/**
 * Parquet files without field ids, which Sinter sets aside until the table has a name mapping. They
 * have the columns of {@link TestTable#SCHEMA} in order, so Iceberg's reader gets them right.
 */
public final class UnmappedFiles {
  private static final Configuration HADOOP = new CatalogConfig(Map.of()).hadoop();
  private static final Schema ROW =
      SchemaBuilder.record("row")
          .fields()
          .requiredLong("id")
          .optionalString("region")
          .optionalString("value")
          .endRecord();

  private UnmappedFiles() {}

  /** Writes a file with these ids, in region "eu". */
  public static DataFile write(TestTable table, long... ids) {
    Path path =
        Path.of(
            table.table().location().replaceFirst("^file:", ""), "imported-" + ids[0] + ".parquet");
    try {
      try (var writer =
          AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(path))
              .withSchema(ROW)
              .withConf(HADOOP)
              .build()) {
        for (long id : ids) {
          writer.write(
              new GenericRecordBuilder(ROW)
                  .set("id", id)
                  .set("region", "eu")
                  .set("value", "imported")
                  .build());
        }
      }
      var spec = table.table().spec();
      return DataFiles.builder(spec)
          .withPath(path.toString())
          .withPartitionPath(spec.isPartitioned() ? "region=eu" : "")
          .withFileSizeInBytes(Files.size(path))
          .withRecordCount(ids.length)
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes and appends such a file, and returns its location. */
  public static String append(TestTable table, long... ids) {
    DataFile file = write(table, ids);
    table.table().newAppend().appendFile(file).commit();
    return file.location();
  }

  /** Takes the way out. */
  public static void addNameMapping(TestTable table) {
    String mapping = NameMappingParser.toJson(MappingUtil.create(table.table().schema()));
    table.table().updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
  }
}
