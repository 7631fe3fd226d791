package io.sinter.actions;

import io.sinter.upkeep.files.FileDeleter;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/** An action that deletes files, in a way that its caller may choose. */
abstract class FileDeletingAction<A, R, O> extends UpkeepAction<A, R, O> {
  private FileDeleter sweeper = FileDeleter.STORE;

  FileDeletingAction(ActionContext context, Table table) {
    super(context, table);
  }

  public A deleteWith(Consumer<String> deleter) {
    sweeper = new FileDeleter(deleter, sweeper.executor());
    return self();
  }

  public A executeDeleteWith(ExecutorService executor) {
    sweeper = new FileDeleter(sweeper.deleter(), executor);
    return self();
  }

  FileDeleter sweeper() {
    return sweeper;
  }
}
