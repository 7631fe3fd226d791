package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.flink.pass.PassRunner;
import io.sinter.text.SpellingSuggestions;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.Action;

/** Collects an action's options, and runs it on its table. */
abstract class BaseAction<A, R> implements Action<A, R> {
  private final ActionContext context;
  private final Table table;
  private final Map<String, String> options = new HashMap<>();

  BaseAction(ActionContext context, Table table) {
    this.context = context;
    this.table = table;
  }

  abstract A self();

  abstract R run(PassRunner passRunner, TableView view);

  @Override
  public A option(String name, String value) {
    options.put(name, value);
    return self();
  }

  @Override
  public A options(Map<String, String> more) {
    options.putAll(more);
    return self();
  }

  @Override
  public R execute() {
    return context.run(table, this::run);
  }

  /** A copy of the options, which must all be valid. */
  Map<String, String> checkedOptions(Set<String> valid) {
    for (String name : options.keySet()) {
      if (!valid.contains(name)) {
        throw SinterException.badInput(
            "Cannot use option '%s' with this action. %s"
                .formatted(
                    name,
                    valid.isEmpty()
                        ? "It takes none"
                        : "Did you mean '" + SpellingSuggestions.nearest(name, valid) + "'?"));
      }
    }
    return new HashMap<>(options);
  }
}
