package io.sinter.task;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.options.Policy;
import java.io.Serializable;
import org.apache.iceberg.TableProperties;

/**
 * A data or delete file that no task can read, so that plans must go round it.
 *
 * @param problem names the file and the way out
 * @param basis what the finding depends on, besides the file's bytes
 */
@Internal
public record SetAside(String location, Cause cause, Problem problem, String basis)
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

  public static SetAside unsupported(String location, Problem problem, String basis) {
    return new SetAside(location, Cause.UNSUPPORTED, problem, basis);
  }

  public static SetAside damaged(String location, Cause cause, Code code, String message) {
    return new SetAside(location, cause, new Problem(code, message), "");
  }

  /** All that decides whether a file of this table is supported. */
  public static String basis(TableView table, Policy policy) {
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

  public SetAside with(Problem reworded) {
    return new SetAside(location, cause, reworded, basis);
  }
}
