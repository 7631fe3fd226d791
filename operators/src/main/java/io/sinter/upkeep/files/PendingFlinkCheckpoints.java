package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.DirectoryListing;
import io.sinter.io.NormalizedLocation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;

/**
 * The files of Flink checkpoints that are complete but not yet committed. Only a job's state refers
 * to them, through manifests that the sink keeps beside the table's own.
 */
@Internal
public final class PendingFlinkCheckpoints {
  static final String LOCATION = "flink.manifests.location";

  /** Job, operator, subtask, attempt, checkpoint and count. */
  private static final Pattern NAME = Pattern.compile("[0-9a-f]{32}-.+(-\\d+){4}.*\\.avro");

  private PendingFlinkCheckpoints() {}

  static boolean isManifest(String location) {
    return location.contains(".avro")
        && NAME.matcher(NormalizedLocation.of(location).name()).matches();
  }

  /** Adds the manifests written since the cutoff, and the files that they list. */
  public static void addTo(
      ReachableFiles reachable, TableView table, List<FileInfo> inTable, Instant cutoff) {
    List<List<FileInfo>> listings = new ArrayList<>(List.of(inTable));
    NormalizedLocation root = NormalizedLocation.of(table.metadata().location());
    Stream.of(LOCATION, TableProperties.WRITE_METADATA_LOCATION)
        .map(table.properties()::get)
        .filter(
            location ->
                StringUtils.isNotBlank(location) && !NormalizedLocation.of(location).isInside(root))
        .forEach(location -> listings.add(DirectoryListing.of(table.io(), location)));
    for (List<FileInfo> listing : listings) {
      for (FileInfo file : listing) {
        if (isManifest(file.location()) && file.createdAtMillis() >= cutoff.toEpochMilli()) {
          reachable.put(file.location(), FileKind.MANIFEST);
          read(table.io(), file, reachable);
        }
      }
    }
  }

  private static void read(FileIO io, FileInfo manifest, ReachableFiles into) {
    try {
      // An empty one is still being written, or its writer died: no checkpoint has it.
      if (manifest.size() != 0) {
        RawManifests.forEachEntry(io.newInputFile(manifest.location()), into::put);
      }
    } catch (RuntimeException e) {
      // The sink deletes a manifest once it is committed, and the table is loaded after this.
      if (!io.newInputFile(manifest.location()).exists()) {
        return;
      }
      throw new SinterException(
          Code.UNREADABLE_FILE,
          "Cannot tell which files a Flink checkpoint needs, because %s cannot be read: %s"
              .formatted(manifest.location(), Problem.cause(e)),
          e);
    }
  }
}
