package io.sinter.format.check;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.format.FileScan;
import io.sinter.format.column.SchemaLeaves;
import io.sinter.format.deletes.PositionRows;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.EqualityKeyColumns;
import io.sinter.snapshot.LiveFiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.util.ContentFileUtil;

/** Finds the files that a rewrite could not carry faithfully, and so must set aside. */
@Internal
public final class FileCheck {
  private FileCheck() {}

  /**
   * Why each such file is set aside, by its location. It reads each file's schema, and only those
   * columns in which a value or a null may not fit the table. A file that cannot be read at all is
   * left for its task to report.
   */
  public static Map<String, Problem> unsupported(
      TableView table, TablePolicy policy, List<? extends ContentFile<?>> files) {
    List<DataFile> data = new ArrayList<>();
    Map<Set<Integer>, List<DeleteFile>> deletesByKey = new LinkedHashMap<>();
    for (ContentFile<?> file : files) {
      if (file instanceof DeleteFile delete && file.content() != FileContent.DATA) {
        if (!ContentFileUtil.isDV(delete)) {
          Set<Integer> key =
              LiveFiles.isEquality(delete) ? Set.copyOf(delete.equalityFieldIds()) : Set.of();
          deletesByKey.computeIfAbsent(key, ids -> new ArrayList<>()).add(delete);
        }
      } else {
        data.add((DataFile) file);
      }
    }
    Map<String, Problem> found = new LinkedHashMap<>();
    check(FileScan.ofWholeRows(table, data, policy), data, found);
    deletesByKey.forEach(
        (key, deletes) -> {
          try {
            SchemaLeaves columns =
                key.isEmpty()
                    ? PositionRows.columns()
                    : new SchemaLeaves(EqualityKeyColumns.of(table.metadata(), key));
            check(new FileScan(table, deletes, columns), deletes, found);
          } catch (SinterException e) {
            if (e.code() != Code.UNSUPPORTED_FILE) {
              throw e;
            }
            deletes.forEach(delete -> found.put(delete.location(), Problem.of(e)));
          }
        });
    return found;
  }

  private static void check(
      FileScan scan, List<? extends ContentFile<?>> files, Map<String, Problem> found) {
    try (scan) {
      for (ContentFile<?> file : files) {
        try {
          scan.checkNext();
        } catch (SinterException e) {
          if (Thread.currentThread().isInterrupted()) {
            throw e;
          } else if (e.code() == Code.UNSUPPORTED_FILE) {
            found.put(file.location(), Problem.of(e));
          }
        }
      }
    }
  }
}
