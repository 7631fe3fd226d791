package io.sinter.actions;

import io.sinter.upkeep.files.Sweeper;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/** An action that deletes files, in a way that its caller may choose. */
abstract class SweepAction<A, R, O> extends UpkeepAction<A, R, O> {
  private Sweeper sweeper = Sweeper.STORE;

  SweepAction(Site site, Table table) {
    super(site, table);
  }

  public A deleteWith(Consumer<String> deleter) {
    sweeper = new Sweeper(deleter, sweeper.executor());
    return self();
  }

  public A executeDeleteWith(ExecutorService executor) {
    sweeper = new Sweeper(sweeper.deleter(), executor);
    return self();
  }

  Sweeper sweeper() {
    return sweeper;
  }
}
