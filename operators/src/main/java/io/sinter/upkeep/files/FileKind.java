package io.sinter.upkeep.files;

import io.sinter.Internal;

/** What a file is to its table, in the order in which files are handed over for deletion. */
@Internal
public enum FileKind {
  DATA,
  POSITION_DELETES,
  EQUALITY_DELETES,
  STATISTICS,
  MANIFEST,
  MANIFEST_LIST
}
