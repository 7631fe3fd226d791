package io.sinter.schedule.request;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.predicate.PartitionPredicateCheck;
import io.sinter.predicate.SqlPredicates;
import io.sinter.text.SpellingSuggestions;
import java.io.Serializable;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;

/**
 * Work that is asked for once, by a command or by a request in a table property.
 *
 * @param where a SQL predicate that selects partitions
 * @param order the order into which to put rows; null to keep theirs
 * @param toCurrentSpec whether to move the files of old partition specs
 * @param onlyFiles of a purge: the data files to rewrite, and no others; null for all that need it
 * @param overrides present if one of Iceberg's actions asks
 */
@Internal
public record CompactionRequest(
    Verb verb,
    @Nullable String where,
    @Nullable RequestedOrder order,
    boolean toCurrentSpec,
    @Nullable Set<String> onlyFiles,
    @Nullable ActionOverrides overrides)
    implements Serializable {
  public static final CompactionRequest COMPACT = new CompactionRequest(Verb.COMPACT, null);

  private static final String CHECKPOINT = "checkpoint";
  private static final Pattern REQUEST =
      Pattern.compile("(?is)(\\S++)(?:\\s++where\\b\\s*+(\\S.*))?");

  private static final Pattern SPEC_CLAUSE =
      Pattern.compile("(?i)\\sto[\\s_-]++current[\\s_-]++spec$");
  private static final Pattern ORDER_CLAUSE =
      Pattern.compile("(?i)\\s(?:sort|zorder\\s++by\\s*+\\(([^()']{0,4096}+)\\))$");

  public CompactionRequest(Verb verb, @Nullable String where) {
    this(verb, where, null, false, null, null);
  }

  /** Rewrites these files, and resolves every delete that is not one data file's own. */
  public static CompactionRequest purgeOf(Set<String> files) {
    return new CompactionRequest(Verb.PURGE, null, null, false, Set.copyOf(files), null);
  }

  /** Each keeps every live row, since a requester's rights may be narrower than the job's. */
  public enum Verb {
    /** Whatever is worth doing now. */
    COMPACT,
    /** Rewrite every file that has deleted rows or dropped columns. */
    PURGE,
    /** Pack all small files or, with a layout, sort. */
    OPTIMIZE;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * The partitions to work on. Only compacting, which rewrites what it must, takes any predicate.
   */
  public Expression filter(TableView table, Instant now) {
    if (where == null) {
      return overrides == null ? Expressions.alwaysTrue() : overrides.filter();
    }
    Expression filter = SqlPredicates.parse(where, table.metadata().schema(), now);
    if (verb != Verb.COMPACT) {
      PartitionPredicateCheck.check(filter, table, verb.label());
    }
    return filter;
  }

  /** Refuses a request that does not fit the table. */
  public void check(TableView table, Instant now) {
    filter(table, now);
    if (order != null) {
      order.on(table);
    }
    if (overrides != null && !overrides.tableUuid().equals(table.uuid())) {
      throw SinterException.badInput("Cannot work on " + table + ": it was replaced meanwhile");
    }
  }

  /** Whether the text asks for a manifest rewrite, which needs no plan. */
  public static boolean isManifestRewrite(String request) {
    return StringUtils.removeEnd(request.strip(), ";").strip().equalsIgnoreCase(CHECKPOINT);
  }

  /** The clause may stand before or after that of the order. */
  private static String withoutSpecClause(String text) {
    return StringUtils.startsWithIgnoreCase(text, Verb.OPTIMIZE.label())
        ? SPEC_CLAUSE.matcher(text).replaceFirst("").strip()
        : text;
  }

  /**
   * Reads a request, such as {@code purge where region_id = 7} or {@code optimize zorder by (a)}.
   */
  public static CompactionRequest parse(String request) {
    List<String> verbs =
        Stream.concat(Arrays.stream(Verb.values()).map(Verb::label), Stream.of(CHECKPOINT))
            .toList();
    String text = StringUtils.removeEnd(request.strip(), ";").strip();
    String ordered = withoutSpecClause(text);
    boolean toCurrentSpec = !ordered.equals(text);
    text = ordered;
    Matcher orderClause = ORDER_CLAUSE.matcher(text);
    RequestedOrder order = null;
    if (StringUtils.startsWithIgnoreCase(text, Verb.OPTIMIZE.label()) && orderClause.find()) {
      order =
          orderClause.group(1) == null
              ? RequestedOrder.SORTED
              : RequestedOrder.zOrder(orderClause.group(1));
      text = text.substring(0, orderClause.start()).strip();
    }
    String selected = withoutSpecClause(text);
    toCurrentSpec |= !selected.equals(text);
    Matcher parts = REQUEST.matcher(selected);
    if (!parts.matches()) {
      throw SinterException.badInput(
          "Cannot read request '%s': expected one of %s, then optionally WHERE and a predicate"
              .formatted(StringUtils.abbreviate(request, 80), String.join(", ", verbs)));
    }
    String verb = parts.group(1).toLowerCase(Locale.ROOT);
    if (verb.equals(CHECKPOINT)) {
      throw SinterException.badInput(
          "Request 'checkpoint' covers the whole table, and takes no WHERE");
    } else if (!verbs.contains(verb)) {
      throw SinterException.badInput(
          "Unknown request '%s'. Did you mean '%s'?"
              .formatted(
                  StringUtils.abbreviate(verb, 80), SpellingSuggestions.nearest(verb, verbs)));
    }
    return new CompactionRequest(
        Verb.valueOf(verb.toUpperCase(Locale.ROOT)),
        parts.group(2),
        order,
        toCurrentSpec,
        null,
        null);
  }
}
