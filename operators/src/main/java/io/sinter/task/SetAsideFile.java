package io.sinter.task;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.TablePolicy;
import java.io.Serializable;
import org.apache.iceberg.TableProperties;

/**
 * A data or delete file that no task can read, so that plans must go round it.
 *
 * @param problem names the file and the way out
 * @param basis what the finding depends on, besides the file's bytes
 */
@Internal
public record SetAsideFile(String location, Cause cause, Problem problem, String basis)
    implements Serializable {

  /** What is wrong with the file. */
  public enum Cause {
    /** It is sound, but cannot be carried faithfully. */
    UNSUPPORTED,
    /** The store says that it is missing, cut short or overwritten. */
    LOST,
    /** The store serves all of it, yet a task could not read it. Once, that may be chance. */
    UNDECODABLE
  }

  public static SetAsideFile unsupported(String location, Problem problem, String basis) {
    return new SetAsideFile(location, Cause.UNSUPPORTED, problem, basis);
  }

  public static SetAsideFile damaged(String location, Cause cause, Code code, String message) {
    return new SetAsideFile(location, cause, new Problem(code, message), "");
  }

  /** All that decides whether a file of this table is supported. */
  public static String basis(TableView table, TablePolicy policy) {
    return "%d %d %b %s"
        .formatted(
            table.metadata().formatVersion(),
            table.metadata().currentSchemaId(),
            policy.dropsUnmappedColumns(),
            table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
  }

  public boolean isDamaged() {
    return cause != Cause.UNSUPPORTED;
  }

  public SetAsideFile with(Problem reworded) {
    return new SetAsideFile(location, cause, reworded, basis);
  }
}
