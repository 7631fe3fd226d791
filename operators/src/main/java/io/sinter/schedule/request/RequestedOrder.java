package io.sinter.schedule.request;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.error.SinterException;
import io.sinter.task.RowOrdering;
import io.sinter.text.SpellingSuggestions;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * An order of rows as it was asked for, before it has met a table.
 *
 * @param zOrderBy the columns of a z-order; none for a plain sort
 * @param sortOrder of a plain sort; null for the table's own
 */
@Internal
public record RequestedOrder(List<String> zOrderBy, @Nullable SortOrder sortOrder)
    implements Serializable {
  /** Sorts by the table's sort order. */
  public static final RequestedOrder SORTED = new RequestedOrder(List.of(), null);

  private static final int MAX_COLUMNS = 16;

  public RequestedOrder {
    zOrderBy = List.copyOf(zOrderBy);
  }

  public static RequestedOrder zOrder(List<String> columns) {
    if (columns.isEmpty() || columns.size() > MAX_COLUMNS) {
      throw SinterException.badInput(
          "Cannot z-order by %d columns: name 1 to %d".formatted(columns.size(), MAX_COLUMNS));
    }
    return new RequestedOrder(columns, null);
  }

  /** Reads names separated by commas, each of which may be in backticks. */
  public static RequestedOrder zOrder(String columns) {
    return zOrder(
        Arrays.stream(columns.split(",", -1)).map(name -> name.strip().replace("`", "")).toList());
  }

  /** The order on this table, or an error that names the column at fault. */
  public RowOrdering on(TableView table) {
    Schema schema = table.metadata().schema();
    DeltaVersion delta = table.delta();
    if (delta != null && delta.definition().supports("clustering")) {
      throw SinterException.badInput(
          "Cannot order "
              + table
              + ": it has the table feature clustering, whose files only their own engine may cluster");
    }
    if (!zOrderBy.isEmpty()) {
      SortOrder.Builder order = SortOrder.builderFor(schema);
      Set<Integer> seen = new HashSet<>();
      for (String name : zOrderBy) {
        int id = find(schema, name);
        if (!seen.add(id)) {
          throw SinterException.badInput("Cannot z-order by column '" + name + "' twice");
        }
        if (delta != null && delta.columns().partition().contains(schema.findField(id))) {
          throw SinterException.badInput(
              "Cannot z-order by column '" + name + "': it is a partition column");
        }
        order.asc(sortable(schema, id));
      }
      return new RowOrdering(order.build(), true);
    }
    SortOrder order = sortOrder == null ? table.metadata().sortOrder() : sortOrder;
    if (order.isUnsorted()) {
      throw SinterException.badInput(
          "Cannot sort " + table + ": it has no sort order. Give it one, or z-order by columns");
    }
    for (SortField field : order.fields()) {
      String name = sortable(schema, field.sourceId());
      if (!field.transform().canTransform(schema.findType(field.sourceId()))) {
        throw SinterException.badInput(
            "Cannot sort by %s of column '%s'".formatted(field.transform(), name));
      }
    }
    return new RowOrdering(order, false);
  }

  private static int find(Schema schema, String name) {
    NestedField field = name.isEmpty() ? null : schema.findField(name);
    field = field == null && !name.isEmpty() ? schema.caseInsensitiveFindField(name) : field;
    if (field == null) {
      String typed = StringUtils.abbreviate(name, 80);
      throw SinterException.badInput(
          "Cannot z-order by unknown column '%s'. Did you mean '%s'?"
              .formatted(
                  typed,
                  SpellingSuggestions.nearest(
                      typed, TypeUtil.indexByName(schema.asStruct()).keySet())));
    }
    return field.fieldId();
  }

  /** The name of a column that has one primitive value in each row. */
  private static String sortable(Schema schema, int id) {
    String name = schema.findColumnName(id);
    if (name == null) {
      throw SinterException.badInput("Cannot sort by field " + id + ": it is not in the schema");
    }
    if (!schema.findType(id).isPrimitiveType() || schema.accessorForField(id) == null) {
      throw SinterException.badInput(
          "Cannot order by column '%s': it is a struct, a list or a map, or is in a list or a map"
              .formatted(name));
    }
    return name;
  }
}
