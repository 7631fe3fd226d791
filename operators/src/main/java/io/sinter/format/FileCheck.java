package io.sinter.format;

import io.sinter.Internal;
import io.sinter.parquet.Columns;
import io.sinter.table.Policy;
import io.sinter.table.Problem;
import io.sinter.table.SinterException;
import io.sinter.table.TableView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;

/** Finds the files that a rewrite could not carry faithfully, and so must set aside. */
@Internal
public final class FileCheck {
  private FileCheck() {}

  /** Why each such file is set aside, by its location. */
  public static Map<String, Problem> unsupported(
      TableView table, Policy policy, List<? extends ContentFile<?>> files) {
    Map<String, Problem> found = new LinkedHashMap<>();
    Columns columns = new Columns(table.rowSchema());
    for (ContentFile<?> file : files) {
      try (Scan scan = new Scan(table, List.of(file), columns)) {
        scan.next(batches -> batches.drain(columns));
      } catch (SinterException e) {
        if (e.code() == SinterException.Code.UNSUPPORTED_FILE) {
          found.put(file.location(), Problem.of(e));
        }
      }
    }
    return found;
  }
}
