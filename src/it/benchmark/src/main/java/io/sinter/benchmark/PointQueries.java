package io.sinter.benchmark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** How much of a table Iceberg plans for a query of one value. */
final class PointQueries {
  private static final int QUERIES = 200;

  /** Spark's files come out at under half its target, and both must write about as many. */
  static final String SINTER_FILE_SIZE = "target-file-size-bytes=1mb";

  private static final String FILE_BYTES = Integer.toString(2 << 20);

  private PointQueries() {}

  /** Spark takes the size of its files from the table, and every engine the order of a sort. */
  static void prepare(Table table, List<String> orderBy) {
    table.updateProperties().set(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, FILE_BYTES).commit();
    if (orderBy.size() == 1) {
      table.replaceSortOrder().asc(orderBy.get(0)).commit();
    }
  }

  static List<DataFile> files(Table table, long snapshotId, Expression filter) {
    List<DataFile> files = new ArrayList<>();
    try (var tasks =
        table.newScan().useSnapshot(snapshotId).includeColumnStats().filter(filter).planFiles()) {
      tasks.forEach(task -> files.add(task.file()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return files;
  }

  /** For values spread evenly over the range of a column of whole numbers or dates. */
  static String describe(Table table, String column) {
    long head = table.currentSnapshot().snapshotId();
    List<DataFile> all = files(table, head, Expressions.alwaysTrue());
    Types.NestedField field = table.schema().findField(column);
    LongSummaryStatistics range =
        all.stream()
            .flatMap(file -> Stream.of(file.lowerBounds(), file.upperBounds()))
            .mapToLong(
                bounds ->
                    Conversions.<Number>fromByteBuffer(field.type(), bounds.get(field.fieldId()))
                        .longValue())
            .summaryStatistics();
    List<DataFile> planned = new ArrayList<>();
    for (int i = 0; i < QUERIES; i++) {
      int value = (int) (range.getMin() + (range.getMax() - range.getMin()) * (i + 0.5) / QUERIES);
      planned.addAll(files(table, head, Expressions.equal(column, value)));
    }
    return String.format(
        Locale.ROOT,
        "a query of one %s plans %.1f of %d files, with %.1f%% of the rows",
        column,
        (double) planned.size() / QUERIES,
        all.size(),
        100.0 * rows(planned) / QUERIES / rows(all));
  }

  private static long rows(List<DataFile> files) {
    return files.stream().mapToLong(DataFile::recordCount).sum();
  }
}
