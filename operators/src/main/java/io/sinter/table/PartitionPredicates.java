package io.sinter.table;

import io.sinter.Internal;
import java.util.List;
import java.util.TreeSet;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.expressions.UnboundPredicate;

/** Finds conditions that select every partition, although whoever wrote them meant fewer. */
@Internal
public final class PartitionPredicates {
  private PartitionPredicates() {}

  /** Refuses a predicate unless each of its conditions narrows down the partitions of some spec. */
  public static void check(Expression predicate, TableView table, String verb) {
    Schema schema = table.metadata().schema();
    List<PartitionSpec> specs =
        table.metadata().specs().stream()
            .filter(s -> s.fields().stream().allMatch(f -> schema.findField(f.sourceId()) != null))
            .toList();
    check(Expressions.rewriteNot(predicate), specs, "Cannot " + verb + " " + table);
  }

  private static void check(Expression predicate, List<PartitionSpec> specs, String cannot) {
    if (predicate instanceof And both) {
      check(both.left(), specs, cannot);
      check(both.right(), specs, cannot);
    } else if (predicate instanceof Or either) {
      check(either.left(), specs, cannot);
      check(either.right(), specs, cannot);
    } else if (predicate instanceof UnboundPredicate<?> condition
        && specs.stream().noneMatch(spec -> answers(spec, condition))) {
      TreeSet<String> fields = new TreeSet<>();
      for (PartitionSpec spec : specs) {
        spec.fields().forEach(field -> fields.add(field.name()));
      }
      throw SinterException.badInput(
          "%s: no partition field can answer the condition on column '%s'. %s"
              .formatted(
                  cannot,
                  condition.ref().name(),
                  fields.isEmpty()
                      ? "The table has no partitions, so leave the predicate out"
                      : "The partition fields are " + String.join(", ", fields)));
    }
  }

  private static boolean answers(PartitionSpec spec, UnboundPredicate<?> condition) {
    return Projections.inclusive(spec).project(condition).op() != Expression.Operation.TRUE;
  }
}
