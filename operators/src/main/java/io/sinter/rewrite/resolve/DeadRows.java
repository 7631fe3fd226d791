package io.sinter.rewrite.resolve;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeySpace;
import io.sinter.options.JobSettings;
import io.sinter.snapshot.LiveFiles;
import io.sinter.snapshot.Partition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The deleted rows of one data file.
 *
 * @param byPosition those that a position delete or a deletion vector lists
 * @param all those, and the ones that equality deletes match
 */
@Internal
public record DeadRows(RoaringBitmap byPosition, RoaringBitmap all) {
  /** For each of some live files of the snapshot, by location. */
  public static Map<String, DeadRows> of(
      TableView table, LiveFiles snapshot, List<DataFile> files) {
    long keyMemoryBytes = JobSettings.NONE.resolveUnsized(table.properties()).keyMemoryBytes(1);
    Map<String, DeadRows> dead = new HashMap<>();
    for (List<DataFile> group :
        files.stream().collect(Collectors.groupingBy(Partition::of)).values()) {
      DeleteResolver resolver = new DeleteResolver(table, snapshot, group);
      resolver.applyPositions();
      Map<String, RoaringBitmap> listed = new HashMap<>();
      resolver.dead().forEach((file, rows) -> listed.put(file.location(), rows.clone()));
      resolver.applyEqualities(KeySpace.of(keyMemoryBytes));
      resolver
          .dead()
          .forEach(
              (file, rows) ->
                  dead.put(
                      file.location(),
                      new DeadRows(Objects.requireNonNull(listed.get(file.location())), rows)));
    }
    return dead;
  }
}
