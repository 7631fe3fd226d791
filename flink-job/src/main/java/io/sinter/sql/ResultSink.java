package io.sinter.sql;

import io.sinter.Internal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes the result of each statement as it arrives, since a query may be large or never end. */
@Internal
public interface ResultSink {
  /** Starts a result. A statement that returns no rows, such as ALTER TABLE, has no columns. */
  void begin(List<String> columns);

  /** Values are numbers, booleans, strings, and lists and maps of them. */
  void row(List<@Nullable Object> values);

  /** Says that the next row may be long in coming. */
  default void flush() {}

  /** Ends the result. It is not called for a statement that fails. */
  void end();
}
