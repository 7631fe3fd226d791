package io.sinter.sql;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Holds results for one JSON object, which can be printed only when the script has ended. */
@Internal
public final class JsonResults implements ResultSink {
  private static final int MAX_ROWS = 100_000;

  /** What one statement returned. */
  public record Result(List<String> columns, List<List<@Nullable Object>> rows) {}

  private final List<Result> results = new ArrayList<>();
  private Result current = new Result(List.of(), List.of());
  private int rows;

  @Override
  public void begin(List<String> columns) {
    current = new Result(columns, new ArrayList<>());
  }

  @Override
  public void row(List<@Nullable Object> values) {
    if (++rows > MAX_ROWS) {
      throw SinterException.badInput(
          "--json holds at most " + MAX_ROWS + " rows. Add a LIMIT, or leave out --json");
    }
    current.rows().add(values);
  }

  @Override
  public void end() {
    results.add(current);
  }

  /** One result for each statement that succeeded. */
  public List<Result> results() {
    return List.copyOf(results);
  }
}
