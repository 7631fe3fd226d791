package io.sinter.verify.splice;

import io.sinter.error.GateRejection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.shaded.org.apache.parquet.SemanticVersion;
import org.apache.iceberg.shaded.org.apache.parquet.VersionParser;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnChunk;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.jspecify.annotations.Nullable;

/** Equal bytes are equal rows only if the two footers give them the same meaning. */
final class FooterCheck {
  /** Readers treat the files of other and older writers differently from the output. */
  private static final SemanticVersion OLDEST_WRITER = new SemanticVersion(1, 13, 0);

  private FooterCheck() {}

  /** What readers use to find the rows of an output. */
  static void requireSound(OpenFile output, Schema schema) {
    output.requireRowCount();
    requireSchema(output, schema);
    require(output.footer().num_rows == output.entry().recordCount(), output, "miscounts its rows");
    List<Long> starts = new ArrayList<>();
    long end = 0;
    for (RowGroup group : output.groups()) {
      require(group.num_rows > 0, output, "has an empty row group");
      long start = GroupPair.start(group);
      long size = GroupPair.size(group);
      // Each reader of a split takes the groups whose middle, by these two, lies within it.
      require(
          start >= end && group.file_offset == start && group.total_compressed_size == size,
          output,
          "misplaces a row group");
      starts.add(start);
      end = start + size;
    }
    List<Long> listed = output.entry().splitOffsets();
    require(listed == null || listed.equals(starts), output, "is listed with wrong split offsets");
  }

  static void requireFitToCopy(OpenFile input, Schema schema) {
    requireSchema(input, schema);
    boolean trusted;
    try {
      VersionParser.ParsedVersion writer =
          VersionParser.parse(Objects.toString(input.footer().created_by));
      trusted =
          writer.application.equals("parquet-mr")
              && writer.hasSemanticVersion()
              && writer.getSemanticVersion().compareTo(OLDEST_WRITER) >= 0;
    } catch (VersionParser.VersionParseException e) {
      trusted = false;
    }
    require(trusted, input, "is spliced, though " + input.footer().created_by + " wrote it");
  }

  /** The text of a field has its repetition, type, name, annotation and id. */
  private static void requireSchema(OpenFile file, Schema schema) {
    String stored = file.parquet().schema().getFields().toString();
    require(
        stored.equals(ParquetSchemaUtil.convert(schema, "table").getFields().toString()),
        file,
        "is spliced, though it does not store exactly the table's columns");
  }

  static void requireSame(GroupPair pair) {
    RowGroup copy = pair.copy();
    pair.require(copy.num_rows == pair.original().num_rows, "row count");
    pair.require(
        Objects.equals(pair.output().footer().column_orders, pair.input().footer().column_orders)
            && !copy.isSetSorting_columns(),
        "order");
    long end = GroupPair.start(copy);
    for (int i = 0; i < pair.columns(); i++) {
      ColumnChunk before = pair.original().columns.get(i);
      ColumnChunk after = copy.columns.get(i);
      pair.require(
          !before.isSetFile_path() && !after.isSetFile_path() && GroupPair.start(after) == end,
          "place",
          i);
      requireSameLayout(pair, i, before.meta_data, after.meta_data);
      requireSameStatistics(pair, i, before.meta_data.statistics, after.meta_data.statistics);
      end += after.meta_data.total_compressed_size;
    }
  }

  private static void requireSameLayout(
      GroupPair pair, int column, ColumnMetaData before, ColumnMetaData after) {
    pair.require(
        after.type == before.type && after.path_in_schema.equals(before.path_in_schema),
        "type",
        column);
    pair.require(after.codec == before.codec, "codec", column);
    pair.require(
        new HashSet<>(after.encodings).equals(new HashSet<>(before.encodings))
            && (after.encoding_stats == null
                || (before.encoding_stats != null
                    && new HashSet<>(after.encoding_stats)
                        .equals(new HashSet<>(before.encoding_stats)))),
        "encodings",
        column);
    pair.require(after.num_values == before.num_values, "value count", column);
    long dictionary = before.dictionary_page_offset;
    pair.require(
        after.data_page_offset == before.data_page_offset + pair.shift()
            && after.dictionary_page_offset == (dictionary > 0 ? dictionary + pair.shift() : 0)
            && after.total_compressed_size == before.total_compressed_size
            && after.total_uncompressed_size == before.total_uncompressed_size,
        "offsets or sizes",
        column);
  }

  /** The copy may say less than the original, and nothing else. */
  private static void requireSameStatistics(
      GroupPair pair, int column, @Nullable Statistics before, @Nullable Statistics after) {
    Statistics known = Objects.requireNonNullElseGet(before, Statistics::new).deepCopy();
    Statistics claimed = Objects.requireNonNullElseGet(after, Statistics::new);
    // Parquet repeats the bounds in the fields of old, where the order allows.
    if (known.isSetMin_value() && known.isSetMax_value()) {
      known.setMin(known.getMin_value()).setMax(known.getMax_value());
    }
    for (Statistics._Fields field : Statistics._Fields.values()) {
      pair.require(
          !claimed.isSet(field)
              || (known.isSet(field)
                  && Objects.deepEquals(claimed.getFieldValue(field), known.getFieldValue(field))),
          "statistics",
          column);
    }
  }

  private static void require(boolean holds, OpenFile file, String otherwise) {
    if (!holds) {
      throw GateRejection.of(file.location() + " " + otherwise);
    }
  }
}
