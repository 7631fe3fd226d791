package io.sinter.predicate;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;

/**
 * Turns a SQL condition into an Iceberg expression that matches exactly the rows for which the
 * condition is true.
 *
 * <p>SQL has three truth values and Iceberg two, so a NOT is never passed on. Each part is
 * translated for the value that is wanted of it, true or false, and an unknown matches neither.
 */
@Internal
public final class SqlPredicates {
  private final Schema schema;
  private final SqlLiterals literals;

  private SqlPredicates(Schema schema, Instant now) {
    this.schema = schema;
    this.literals = new SqlLiterals(now);
  }

  /**
   * Returns an unbound expression that binds to the schema, case-sensitively.
   *
   * @param now the value of {@code current_timestamp}
   * @throws SinterException naming the cause, if the text cannot be translated exactly
   */
  public static Expression parse(String sql, Schema schema, Instant now) {
    try {
      Expression result = new SqlPredicates(schema, now).rows(PredicateParser.parse(sql), true);
      Binder.bind(schema.asStruct(), result, true);
      return result;
    } catch (IllegalArgumentException cause) {
      throw refusal(sql, String.valueOf(cause.getMessage()));
    } catch (StackOverflowError chain) {
      // Parentheses are counted beforehand, but the parser also recurses on runs of operators.
      throw refusal(sql, "it chains too many operators");
    }
  }

  private static SinterException refusal(String sql, String cause) {
    String shown = StringUtils.normalizeSpace(StringUtils.abbreviate(sql, 120));
    return SinterException.badInput("Cannot use predicate [" + shown + "]: " + cause);
  }

  /** The rows for which the node has the wanted truth value. */
  private Expression rows(Object node, boolean wanted) {
    if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
      return rows(list.get(0), wanted);
    } else if (node instanceof NotExpression not) {
      return rows(not.getExpression(), !wanted);
    } else if (node instanceof AndExpression || node instanceof OrExpression) {
      List<Expression> parts = operands(node).stream().map(part -> rows(part, wanted)).toList();
      return join(parts, node instanceof AndExpression == wanted ? Operation.AND : Operation.OR);
    } else if (node instanceof BooleanValue constant) {
      return always(constant.getValue() == wanted);
    } else if (isColumn(node)) {
      return column(node).compare(Operation.EQ, true, wanted);
    }
    return condition(node, wanted);
  }

  private Expression condition(Object node, boolean wanted) {
    if (node instanceof ComparisonOperator comparison) {
      return compare(
          comparison.getLeftExpression(),
          operation(comparison),
          comparison.getRightExpression(),
          wanted);
    } else if (node instanceof Between between && !between.isUsingSymmetric()) {
      boolean inside = wanted != between.isNot();
      Object value = between.getLeftExpression();
      return join(
          List.of(
              compare(value, Operation.GT_EQ, between.getBetweenExpressionStart(), inside),
              compare(value, Operation.LT_EQ, between.getBetweenExpressionEnd(), inside)),
          inside ? Operation.AND : Operation.OR);
    } else if (node instanceof InExpression in
        && in.getRightExpression() instanceof ParenthesedExpressionList<?> list
        && !list.isEmpty()) {
      List<Object> values = list.stream().map(literals::value).toList();
      return column(in.getLeftExpression()).in(values, wanted != in.isNot());
    } else if (node instanceof IsNullExpression test) {
      boolean negated = test.isNot() || test.isUseNotNull();
      ColumnFilter column = column(test.getLeftExpression());
      return wanted != negated ? column.isNull() : column.notNull();
    } else if (node instanceof IsBooleanExpression test) {
      ColumnFilter column = column(test.getLeftExpression());
      return wanted != test.isNot()
          ? column.compare(Operation.EQ, test.isTrue(), true)
          : Expressions.or(column.isNull(), column.compare(Operation.EQ, test.isTrue(), false));
    }
    throw unsupported(node);
  }

  private Expression compare(Object left, Operation operation, Object right, boolean wanted) {
    if (isColumn(left)) {
      return column(left).compare(operation, literals.value(right), wanted);
    } else if (isColumn(right)) {
      return column(right).compare(operation.flipLR(), literals.value(left), wanted);
    } else if (operation == Operation.EQ
        && literals.value(left) instanceof BigDecimal first
        && literals.value(right) instanceof BigDecimal second) {
      // Generated SQL begins with 1 = 1.
      return always((first.compareTo(second) == 0) == wanted);
    }
    throw new IllegalArgumentException("a comparison needs a column on one side");
  }

  private static Operation operation(ComparisonOperator comparison) {
    if (comparison.getOldOracleJoinSyntax() != 0 || comparison.getOraclePriorPosition() != 0) {
      throw unsupported(comparison);
    }
    return switch (StringUtils.deleteWhitespace(comparison.getStringExpression())) {
      case "=" -> Operation.EQ;
      case "<>", "!=" -> Operation.NOT_EQ;
      case "<" -> Operation.LT;
      case "<=" -> Operation.LT_EQ;
      case ">" -> Operation.GT;
      case ">=" -> Operation.GT_EQ;
      default -> throw unsupported(comparison);
    };
  }

  /** The parser takes a column named {@code day} or {@code year} for a unit of time. */
  static boolean isColumn(Object node) {
    return node instanceof Column || node instanceof DateUnitExpression;
  }

  private ColumnFilter column(Object node) {
    if (node instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
      return column(list.get(0));
    } else if (!isColumn(node)) {
      throw new IllegalArgumentException(PredicateParser.show(node) + " is not a column");
    }
    return ColumnFilter.find(schema, PredicateParser.unquote(node.toString()));
  }

  /** The operands of a run of ANDs or of ORs, which the parser nests as deep as the run is long. */
  private static List<Object> operands(Object run) {
    Deque<Object> operands = new ArrayDeque<>();
    Object node = run;
    while (node.getClass() == run.getClass()) {
      operands.addFirst(((BinaryExpression) node).getRightExpression());
      node = ((BinaryExpression) node).getLeftExpression();
    }
    operands.addFirst(node);
    return new ArrayList<>(operands);
  }

  /** A balanced tree, because Iceberg's visitors recurse. */
  private static Expression join(List<Expression> parts, Operation operation) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    Expression left = join(parts.subList(0, parts.size() / 2), operation);
    Expression right = join(parts.subList(parts.size() / 2, parts.size()), operation);
    return operation == Operation.AND ? Expressions.and(left, right) : Expressions.or(left, right);
  }

  private static Expression always(boolean matches) {
    return matches ? Expressions.alwaysTrue() : Expressions.alwaysFalse();
  }

  private static IllegalArgumentException unsupported(Object node) {
    return new IllegalArgumentException(
        PredicateParser.show(node)
            + " is not supported. Use =, <>, <, <=, >, >=, IN, BETWEEN, IS NULL, AND, OR and NOT");
  }
}
