package io.sinter.flink;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.options.JobSettings;
import io.sinter.schedule.request.CompactionRequest;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one instance of the four stages does.
 *
 * @param uid the prefix of its operators' uids
 * @param request for one pass over one table; null for the continuous job
 * @param parallelism the number of rewrite subtasks
 */
@Internal
public record JobSpec(
    String uid,
    CatalogConfig catalog,
    List<TableName> tables,
    JobSettings settings,
    @Nullable CompactionRequest request,
    int parallelism)
    implements Serializable {
  public static final String DEFAULT_UID = "sinter";

  /** Fixed, so that a savepoint restores at any parallelism. */
  static final int MAX_PARALLELISM = 1024;

  public JobSpec {
    tables = List.copyOf(tables);
    if (parallelism < 1 || parallelism > MAX_PARALLELISM) {
      throw SinterException.badInput(
          "Invalid parallelism " + parallelism + ": expected 1 to " + MAX_PARALLELISM);
    }
    if (request == null) {
      settings.checkContinuous();
    } else if (tables.size() != 1 || tables.get(0).isPattern()) {
      throw SinterException.badInput("One pass takes exactly one table, and no pattern: " + tables);
    }
  }
}
