package io.sinter.verify.read;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads one stored column through some rows. */
interface EntryReader {
  /** At least one entry, valid until the next call; or null at the end, after any last checks. */
  @Nullable ColumnEntries read() throws IOException;
}
