package io.sinter.format.parquet.read;

import io.sinter.Internal;
import io.sinter.format.column.Leaf;
import io.sinter.format.fetch.FetchedFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.format.FileMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.format.RowGroup;
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * What a Parquet file's footer says of its rows. Iceberg's own summary fails on any file with a
 * type that Iceberg would not write.
 *
 * @param ranges by field id, of the signed whole numbers, which every writer orders alike and none
 *     truncates
 */
@Internal
public record FooterSummary(long rows, Map<Integer, LongSummaryStatistics> ranges) {
  public static FooterSummary of(InputFile file) throws IOException {
    FileMetaData footer = ParquetFile.footer(FetchedFile.endOf(file));
    List<Leaf> leaves = ParquetSchema.of(footer.schema).leaves();
    ParquetMetadataConverter converter = new ParquetMetadataConverter();
    Map<Integer, LongSummaryStatistics> ranges = new HashMap<>();
    long rows = 0;
    for (RowGroup group : footer.row_groups) {
      rows += group.num_rows;
      for (int i = 0; i < group.columns.size(); i++) {
        if (isSigned(leaves.get(i)) && leaves.get(i).type().getId() != null) {
          Statistics<?> bounds =
              converter.fromParquetStatistics(
                  footer.created_by,
                  group.columns.get(i).meta_data.statistics,
                  leaves.get(i).type());
          if (bounds.hasNonNullValue()) {
            LongSummaryStatistics range =
                ranges.computeIfAbsent(leaves.get(i).fieldId(), id -> new LongSummaryStatistics());
            range.accept(((Number) bounds.genericGetMin()).longValue());
            range.accept(((Number) bounds.genericGetMax()).longValue());
          }
        }
      }
    }
    return new FooterSummary(rows, ranges);
  }

  private static boolean isSigned(Leaf leaf) {
    LogicalTypeAnnotation meaning = leaf.type().getLogicalTypeAnnotation();
    return (leaf.kind() == PrimitiveTypeName.INT32 || leaf.kind() == PrimitiveTypeName.INT64)
        && (meaning == null
            || (meaning instanceof IntLogicalTypeAnnotation each && each.isSigned()));
  }
}
