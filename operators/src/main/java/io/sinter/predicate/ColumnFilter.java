package io.sinter.predicate;

import io.sinter.text.SpellingSuggestions;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Builds conditions on one column that treat null and NaN as SQL does. Left alone, Iceberg sorts
 * null below every value and NaN above, and its {@code notEq} matches both.
 *
 * @param optional the column or the innermost struct around it that may be null, if any does.
 *     Iceberg assumes that a required field is never null, even inside an optional struct
 */
record ColumnFilter(String name, Type type, @Nullable String optional) {
  /** The column of that exact name, or else the only one that differs from it in letter case. */
  static ColumnFilter find(Schema schema, String typed) {
    List<ColumnFilter> columns = new ArrayList<>();
    collect(schema.asStruct(), "", null, columns);
    List<ColumnFilter> found = columns.stream().filter(c -> c.name.equals(typed)).toList();
    if (found.isEmpty()) {
      found = columns.stream().filter(c -> c.name.equalsIgnoreCase(typed)).toList();
    }
    if (found.size() == 1) {
      return found.get(0);
    }
    String shown = PredicateParser.show(typed);
    if (found.size() > 1) {
      throw new IllegalArgumentException(
          "column " + shown + " could be " + found.get(0).name + " or " + found.get(1).name);
    }
    List<String> names = columns.stream().map(ColumnFilter::name).toList();
    throw new IllegalArgumentException(
        "there is no column "
            + shown
            + (names.isEmpty()
                ? ""
                : ". Did you mean " + SpellingSuggestions.nearest(typed, names) + "?"));
  }

  private static void collect(
      Types.StructType struct, String prefix, @Nullable String around, List<ColumnFilter> into) {
    for (Types.NestedField field : struct.fields()) {
      String name = prefix + field.name();
      String optional = field.isOptional() ? name : around;
      into.add(new ColumnFilter(name, field.type(), optional));
      if (field.type().isStructType()) {
        collect(field.type().asStructType(), name + ".", optional, into);
      }
    }
  }

  Expression isNull() {
    return optional == null ? Expressions.alwaysFalse() : Expressions.isNull(optional);
  }

  Expression notNull() {
    return optional == null ? Expressions.alwaysTrue() : Expressions.notNull(optional);
  }

  /** The rows where {@code column IN (constants)} has the wanted truth value. */
  Expression in(List<Object> literals, boolean wanted) {
    List<Object> values =
        literals.stream()
            .flatMap(constant -> TypedLiteral.of(constant, name, type).equal().stream())
            .distinct()
            .toList();
    if (values.isEmpty()) {
      return wanted ? Expressions.alwaysFalse() : notNull();
    } else if (wanted) {
      return values.size() == 1
          ? Expressions.equal(name, values.get(0))
          : Expressions.and(notNull(), Expressions.in(name, values));
    }
    return Expressions.and(notNull(), Expressions.notIn(name, values));
  }

  /** The rows where {@code column operation constant} has the wanted truth value. */
  Expression compare(Operation operation, Object constant, boolean wanted) {
    if (operation == Operation.EQ || operation == Operation.NOT_EQ) {
      return in(List.of(constant), (operation == Operation.EQ) == wanted);
    } else if (type.typeId() == Type.TypeID.UUID) {
      throw new IllegalArgumentException(
          "engines order UUIDs differently, so column " + name + " takes only =, <> and IN");
    }
    TypedLiteral value = TypedLiteral.of(constant, name, type);
    Operation test = wanted ? operation : operation.negate();
    Object bound =
        test == Operation.LT || test == Operation.GT_EQ ? value.ceiling() : value.floor();
    Expression rows = Expressions.and(notNull(), Expressions.predicate(test, name, bound));
    if (type.typeId() != Type.TypeID.FLOAT && type.typeId() != Type.TypeID.DOUBLE) {
      return rows;
    }
    // Every ordering of NaN is false, so its negation is true.
    return wanted
        ? Expressions.and(rows, Expressions.notNaN(name))
        : Expressions.or(rows, Expressions.isNaN(name));
  }
}
