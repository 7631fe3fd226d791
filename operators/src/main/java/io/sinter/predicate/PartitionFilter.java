package io.sinter.predicate;

import io.sinter.Internal;
import io.sinter.snapshot.Partition;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Projections;

/** Selects the files of every partition that may hold a matching row. It never selects rows. */
@Internal
public final class PartitionFilter implements Predicate<ContentFile<?>> {
  private final Expression rows;
  private final Map<Integer, PartitionSpec> specs;
  private final Map<Integer, Evaluator> evaluators = new HashMap<>();

  public PartitionFilter(Expression rows, Map<Integer, PartitionSpec> specs) {
    this.rows = rows;
    this.specs = specs;
  }

  @Override
  public boolean test(ContentFile<?> file) {
    return evaluators.computeIfAbsent(file.specId(), this::evaluator).eval(file.partition());
  }

  public boolean test(Partition partition) {
    StructLike tuple = partition.tuple(Objects.requireNonNull(specs.get(partition.specId())));
    return evaluators.computeIfAbsent(partition.specId(), this::evaluator).eval(tuple);
  }

  private Evaluator evaluator(int specId) {
    PartitionSpec spec = Objects.requireNonNull(specs.get(specId));
    return new Evaluator(spec.partitionType(), Projections.inclusive(spec).project(rows));
  }
}
