package io.sinter.actions;

import io.sinter.catalog.TableView;
import io.sinter.flink.pass.PassRunner;
import io.sinter.upkeep.UpkeepTarget;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/**
 * An action that commits from the caller's process. It notes its settings until it is executed,
 * since the operation behind it needs an open catalog.
 */
abstract class UpkeepAction<A, R, O> extends BaseAction<A, R> {
  private final List<Consumer<O>> settings = new ArrayList<>();

  UpkeepAction(ActionContext context, Table table) {
    super(context, table);
  }

  A set(Consumer<O> setting) {
    settings.add(setting);
    return self();
  }

  O configured(O operation) {
    settings.forEach(setting -> setting.accept(operation));
    return operation;
  }

  static UpkeepTarget target(PassRunner passRunner, TableView table) {
    return UpkeepTarget.of(passRunner.tables().handle(table.name()))
        .with(passRunner.workers())
        .with(passRunner.settings());
  }
}
