package io.sinter.predicate;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import java.util.List;
import java.util.Set;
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
public final class PartitionPredicateCheck {
  private PartitionPredicateCheck() {}

  /** Refuses a predicate unless each of its conditions narrows down the partitions of some spec. */
  public static void check(Expression predicate, TableView table, String verb) {
    List<PartitionSpec> specs = List.copyOf(table.specs().values());
    Schema schema = table.metadata().schema();
    TreeSet<String> fields = new TreeSet<>();
    specs.stream()
        .flatMap(spec -> spec.fields().stream())
        .filter(field -> schema.findField(field.sourceId()) != null)
        .forEach(field -> fields.add(field.name()));
    check(Expressions.rewriteNot(predicate), specs, fields, "Cannot " + verb + " " + table);
  }

  private static void check(
      Expression predicate, List<PartitionSpec> specs, Set<String> fields, String cannot) {
    if (predicate instanceof And both) {
      check(both.left(), specs, fields, cannot);
      check(both.right(), specs, fields, cannot);
    } else if (predicate instanceof Or either) {
      check(either.left(), specs, fields, cannot);
      check(either.right(), specs, fields, cannot);
    } else if (predicate instanceof UnboundPredicate<?> condition
        && specs.stream().noneMatch(spec -> answers(spec, condition))) {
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
