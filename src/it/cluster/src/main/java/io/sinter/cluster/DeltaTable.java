package io.sinter.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.types.Types;

/** The least Delta table, to show that a cluster's jars serve for one. */
final class DeltaTable {
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
  private static final String START =
      """
      {"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
      {"metaData":{"id":"1","format":{"provider":"parquet","options":{}},"partitionColumns":[],\
      "configuration":{},"schemaString":"%s"}}
      """
          .formatted(
              "{'type':'struct','fields':[{'name':'id','type':'long','nullable':true,'metadata':{}}]}"
                  .replace("'", "\\\""));
  private static final String ADD =
      """
      {"add":{"path":"%s","size":%d,"partitionValues":{},"modificationTime":0,"dataChange":true}}
      """;

  private DeltaTable() {}

  /** Each file has one row, with its number as the id. */
  static void write(Path table, int files) throws IOException {
    Files.createDirectories(commit(table, 0).getParent());
    StringBuilder log = new StringBuilder(START);
    for (long id = 0; id < files; id++) {
      Path file = table.resolve(id + ".parquet");
      try (FileAppender<Record> rows =
          new GenericAppenderFactory(SCHEMA)
              .newAppender(
                  org.apache.iceberg.Files.localOutput(file.toFile()), FileFormat.PARQUET)) {
        rows.add(GenericRecord.create(SCHEMA).copy("id", id));
      }
      log.append(ADD.formatted(file.getFileName(), Files.size(file)));
    }
    Files.writeString(commit(table, 0), log);
  }

  /** The sorted ids in each live file. */
  static List<List<Long>> idsOfFiles(Path table) throws IOException {
    Set<String> live = new HashSet<>();
    for (int version = 0; Files.exists(commit(table, version)); version++) {
      for (String line : Files.readAllLines(commit(table, version))) {
        JsonNode action = new ObjectMapper().readTree(line);
        live.remove(action.at("/remove/path").asText());
        if (action.has("add")) {
          live.add(action.at("/add/path").asText());
        }
      }
    }
    List<List<Long>> ids = new ArrayList<>();
    for (String file : live) {
      try (CloseableIterable<Record> rows =
          InternalData.read(
                  FileFormat.PARQUET,
                  org.apache.iceberg.Files.localInput(table.resolve(file).toFile()))
              .project(SCHEMA)
              .build()) {
        ids.add(
            StreamSupport.stream(rows.spliterator(), false)
                .map(row -> row.get(0, Long.class))
                .sorted()
                .toList());
      }
    }
    return ids;
  }

  private static Path commit(Path table, int version) {
    return table.resolve("_delta_log/%020d.json".formatted(version));
  }
}
