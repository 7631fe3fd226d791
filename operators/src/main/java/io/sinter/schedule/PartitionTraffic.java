package io.sinter.schedule;

import io.sinter.error.SinterException;
import io.sinter.predicate.PartitionFilter;
import io.sinter.predicate.SqlPredicates;
import io.sinter.traffic.ReadTraffic;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** How often each partition of a table is read, from the rows of its traffic file. */
final class PartitionTraffic implements ToDoubleFunction<DataFile> {
  private record Readers(PartitionFilter partitions, double reads) {}

  private final TableState tableState;
  private final ReadTraffic files;
  private final List<Readers> readers = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private boolean loaded;

  PartitionTraffic(TableState tableState, ReadTraffic files) {
    this.tableState = tableState;
    this.files = files;
  }

  /** One more than the logged reads, so that a partition that nobody reads still ranks. */
  @Override
  public double applyAsDouble(DataFile sample) {
    if (!loaded) {
      loaded = true;
      tableState.policy().readTraffic().ifPresent(this::load);
    }
    return 1
        + readers.stream()
            .filter(each -> each.partitions().test(sample))
            .mapToDouble(Readers::reads)
            .sum();
  }

  /** Traffic only orders the work, so a bad file or row is reported and stops nothing. */
  List<String> warnings() {
    return warnings;
  }

  private void load(String file) {
    Map<String, Double> byPredicate = new LinkedHashMap<>();
    try {
      files
          .reads(file, tableState.table().name())
          .forEach(row -> byPredicate.merge(row.where(), row.reads(), Double::sum));
    } catch (SinterException e) {
      warnings.add(e.getMessage());
    }
    byPredicate.forEach(
        (where, reads) ->
            readers.add(
                new Readers(
                    new PartitionFilter(rows(file, where), tableState.files().specs()), reads)));
  }

  private Expression rows(String file, String where) {
    try {
      return where.isBlank()
          ? Expressions.alwaysTrue()
          : SqlPredicates.parse(where, tableState.table().metadata().schema(), tableState.now());
    } catch (SinterException e) {
      if (warnings.isEmpty()) {
        warnings.add("A row of " + file + " counts for every partition. " + e.getMessage());
      }
      return Expressions.alwaysTrue();
    }
  }
}
