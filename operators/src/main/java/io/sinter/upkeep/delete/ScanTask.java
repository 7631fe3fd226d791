package io.sinter.upkeep.delete;

import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.io.PackedList;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.TableSupportCheck;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.UpkeepTask;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/** Reads some data files, and returns the matching rows of those that have any, by location. */
record ScanTask(RowFilter filter, PackedList<DataFile> files)
    implements UpkeepTask<Map<String, RoaringBitmap>> {
  private static final long BYTES_PER_TASK = 1L << 30;

  /** What it costs to open a file, counted in bytes. */
  private static final long OPENING = 1L << 20;

  /** Tasks of very few files would take more memory than the files' entries do. */
  private static final int MAX_TASKS = 2000;

  private static final int FILES_PER_THREAD = 8;

  static List<ScanTask> split(TableView table, RowFilter filter, List<DataFile> files) {
    long least = files.size() / MAX_TASKS;
    List<ScanTask> tasks = new ArrayList<>();
    PackedList<DataFile> share = new PackedList<>();
    long bytes = 0;
    for (DataFile file : files) {
      share.add(file);
      bytes += filter.matchesAll(table, file) ? 0 : OPENING + file.fileSizeInBytes();
      if (bytes >= BYTES_PER_TASK && share.size() >= least) {
        tasks.add(new ScanTask(filter, share.packed()));
        share = new PackedList<>();
        bytes = 0;
      }
    }
    if (!share.isEmpty()) {
      tasks.add(new ScanTask(filter, share));
    }
    return tasks;
  }

  @Override
  public Map<String, RoaringBitmap> run(UpkeepTarget target, TableView table) {
    // Each read holds a row group of the predicate's columns.
    int threads =
        Math.min(target.ioParallelism().requests(), Runtime.getRuntime().availableProcessors());
    Map<String, RoaringBitmap> matches = new HashMap<>();
    for (List<DataFile> some :
        UpkeepTask.shares(files, file -> 1, threads * (long) FILES_PER_THREAD)) {
      UpkeepTask.checkNotCancelled("reading files");
      TableSupportCheck.check(table, new LiveFiles(table.specs(), some, List.of()), "delete from");
      List<Supplier<RoaringBitmap>> reads = new ArrayList<>();
      some.forEach(file -> reads.add(() -> filter.read(table, file)));
      List<RoaringBitmap> found = new IoParallelism(threads).all(reads);
      for (int i = 0; i < some.size(); i++) {
        if (!found.get(i).isEmpty()) {
          matches.put(some.get(i).location(), found.get(i));
        }
      }
    }
    files.packed();
    return matches;
  }
}
