package io.sinter.task;

import io.sinter.Internal;
import java.util.Locale;

/** The kinds of work. */
@Internal
public enum TaskKind {
  /** Copies the live rows of data files into new ones. */
  REWRITE,
  /** Gives each data file one delete file in place of its position deletes. */
  MERGE,
  /** Gives each data file one delete file in place of its position and equality deletes. */
  CONVERT,
  /** Reads and writes nothing: has the committer drop deletes that apply to no file. */
  RETIRE;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
