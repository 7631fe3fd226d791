package io.sinter.commit;

import io.sinter.snapshot.LiveFiles;
import java.util.List;
import org.apache.iceberg.DeleteFile;

/** The work that goes into one snapshot. It lives through all attempts, and keeps what it read. */
interface CommitStep {
  /** Validates against the head, leaving out the tasks that no longer hold. */
  StepChange against(LiveFiles source, BranchHead head);

  /**
   * Told which deletes Iceberg dropped unasked from the last change.
   *
   * @return true if one is still needed; the next change then keeps it
   */
  default boolean rescue(List<DeleteFile> dropped) {
    return false;
  }
}
