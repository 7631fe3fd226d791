package io.sinter.delta.log;

import io.sinter.Internal;
import org.apache.iceberg.exceptions.CleanableFailure;

/** A commit was not made, and would meet the same refusal again. */
@Internal
public final class CommitRefusal extends RuntimeException implements CleanableFailure {
  private static final long serialVersionUID = 1L;

  public CommitRefusal(Throwable why) {
    super(why.getMessage(), why);
  }
}
