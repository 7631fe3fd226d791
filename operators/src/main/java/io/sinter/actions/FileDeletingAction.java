package io.sinter.actions;

import io.sinter.upkeep.files.FileDeleter;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/** An action that deletes files, in a way that its caller may choose. */
abstract class FileDeletingAction<A, R, O> extends UpkeepAction<A, R, O> {
  private FileDeleter fileDeleter = FileDeleter.STORE;

  FileDeletingAction(ActionContext context, Table table) {
    super(context, table);
  }

  public A deleteWith(Consumer<String> deleter) {
    fileDeleter = new FileDeleter(deleter, fileDeleter.executor());
    return self();
  }

  public A executeDeleteWith(ExecutorService executor) {
    fileDeleter = new FileDeleter(fileDeleter.deleter(), executor);
    return self();
  }

  FileDeleter fileDeleter() {
    return fileDeleter;
  }
}
