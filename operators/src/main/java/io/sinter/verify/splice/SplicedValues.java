package io.sinter.verify.splice;

import io.sinter.error.GateRejection;
import io.sinter.verify.read.ColumnTally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.format.ColumnMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.format.Type;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;

/**
 * What the spliced row groups of one output hold, for its manifest entry to be held against. The
 * inputs' footers are believed, except that a chunk is decoded if they cannot tell: it may hold a
 * NaN, it has no statistics, or no checksum vouches for its pages.
 */
final class SplicedValues {
  private final Map<Integer, ColumnTally> byFieldId = new HashMap<>();

  /**
   * A null in a lineage column takes its value from the row's file and position. A spliced row has
   * neither any more, and the input's other rows are hashed at other positions.
   */
  static void requireStoredLineage(OpenFile input) {
    List<ColumnDescriptor> columns = input.parquet().schema().getColumns();
    for (int i = 0; i < columns.size(); i++) {
      int id = columns.get(i).getPrimitiveType().getId().intValue();
      if (id != MetadataColumns.ROW_ID.fieldId()
          && id != MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId()) {
        continue;
      }
      for (RowGroup group : input.parquet().rowGroups()) {
        if (decode(input, group, i).nulls() > 0) {
          throw GateRejection.of(
              input.location() + " is spliced, though some of its rows inherit their lineage");
        }
      }
    }
  }

  void add(GroupPair pair, Set<Integer> unguarded) {
    for (int i = 0; i < pair.columns(); i++) {
      PrimitiveType type = pair.input().parquet().column(i).getPrimitiveType();
      ColumnTally tally =
          byFieldId.computeIfAbsent(type.getId().intValue(), id -> new ColumnTally(type));
      ColumnMetaData meta = pair.original().columns.get(i).meta_data;
      if (unguarded.contains(i) || !tellsAll(meta)) {
        tally.add(decode(pair.input(), pair.original(), i));
      } else {
        Statistics claimed = meta.statistics;
        tally.addClaimed(
            meta.num_values, claimed.null_count, claimed.getMin_value(), claimed.getMax_value());
      }
    }
  }

  Map<Integer, ColumnTally> byFieldId() {
    return byFieldId;
  }

  private static boolean tellsAll(ColumnMetaData meta) {
    Statistics claimed = meta.statistics;
    return meta.type != Type.FLOAT
        && meta.type != Type.DOUBLE
        && claimed != null
        && claimed.isSetNull_count()
        && (claimed.null_count == meta.num_values
            || (claimed.isSetMin_value() && claimed.isSetMax_value()));
  }

  private static ColumnTally decode(OpenFile file, RowGroup group, int index) {
    ColumnDescriptor column = file.parquet().column(index);
    return OpenFile.reading(
        file.entry(),
        () -> {
          ColumnTally tally = new ColumnTally(column.getPrimitiveType());
          tally.addDecoded(
              column,
              file.parquet().pages(group, List.of(index)).get(0),
              file.parquet().createdBy());
          return tally;
        });
  }
}
