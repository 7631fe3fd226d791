package io.sinter.upkeep.delete;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.options.TablePolicy;
import io.sinter.text.SpellingSuggestions;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Deletes the rows that have outlived a table's {@code row-ttl}. */
@Internal
public final class RowExpiry {
  private static final Duration MAX_INTERVAL = Duration.ofHours(1);
  private static final int RUNS_PER_TTL = 24;

  /**
   * What expired, or would.
   *
   * @param before the rows whose column was earlier than this
   */
  public record Result(String column, Instant before, DeleteRows.Result deleted)
      implements UpkeepResult {
    @Override
    public String describe() {
      return "%s, by row-ttl: %s before %s".formatted(deleted.describe(), column, before);
    }

    @Override
    public List<String> warnings() {
      return deleted.warnings();
    }
  }

  private RowExpiry() {}

  /** How often the continuous job looks for such rows; zero for never. */
  public static Duration interval(TablePolicy policy) {
    return policy.rowTtl().isZero()
        ? Duration.ZERO
        : ObjectUtils.max(
            policy.pollInterval(),
            ObjectUtils.min(MAX_INTERVAL, policy.rowTtl().dividedBy(RUNS_PER_TTL)));
  }

  /** For a policy that has a {@code row-ttl}. */
  public static Result run(UpkeepTarget target, TablePolicy policy, boolean dryRun) {
    TableView table = target.onItsBranch(target.refresh());
    String column = column(table, policy);
    Instant before =
        target.clock().instant().minus(policy.rowTtl()).truncatedTo(ChronoUnit.SECONDS);
    Expression old =
        Expressions.lessThan(column, literal(before, table.metadata().schema().findType(column)));
    // Iceberg's evaluator takes null for less than any value.
    Expression expired = Expressions.and(Expressions.notNull(column), old);
    return new Result(
        column, before, DeleteRows.run(target, table, expired, DeleteRows.Purpose.ROW_TTL, dryRun));
  }

  /** A date stands for its whole day, and a timestamp without a zone is taken to be in UTC. */
  private static String literal(Instant time, Type type) {
    OffsetDateTime utc = time.atOffset(ZoneOffset.UTC);
    if (type.typeId() == Type.TypeID.DATE) {
      return utc.toLocalDate().toString();
    }
    boolean zoned =
        type.equals(Types.TimestampType.withZone())
            || type.equals(Types.TimestampNanoType.withZone());
    return zoned ? utc.toString() : utc.toLocalDateTime().toString();
  }

  /**
   * Its name in the schema. Letter case counts only between columns that differ in nothing else.
   */
  private static String column(TableView table, TablePolicy policy) {
    String refusal = "Cannot expire rows of " + table + ": ";
    String name =
        policy
            .rowTtlColumn()
            .orElseThrow(
                () -> SinterException.badInput(refusal + "option 'row-ttl-column' is not set"))
            .replace("`", "");
    Schema schema = table.metadata().schema();
    List<String> alike =
        TypeUtil.indexByName(schema.asStruct()).keySet().stream()
            .filter(name::equalsIgnoreCase)
            .toList();
    Types.NestedField field =
        name.isEmpty() ? null : schema.findField(alike.size() == 1 ? alike.get(0) : name);
    if (field == null) {
      String typed = StringUtils.abbreviate(name, 80);
      throw SinterException.badInput(
          "%sit has no column '%s'. Did you mean '%s'?"
              .formatted(
                  refusal,
                  typed,
                  SpellingSuggestions.nearest(
                      typed, TypeUtil.indexByName(schema.asStruct()).keySet())));
    }
    List<Type.TypeID> times =
        List.of(Type.TypeID.DATE, Type.TypeID.TIMESTAMP, Type.TypeID.TIMESTAMP_NANO);
    if (!times.contains(field.type().typeId())
        || schema.accessorForField(field.fieldId()) == null) {
      throw SinterException.badInput(
          "%scolumn '%s' is %s, not one timestamp or date for each row"
              .formatted(refusal, name, field.type()));
    }
    return schema.findColumnName(field.fieldId());
  }
}
