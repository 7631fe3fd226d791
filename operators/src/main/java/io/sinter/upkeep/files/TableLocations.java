package io.sinter.upkeep.files;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.io.NormalizedLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableProperties;

/** The directories that a table writes to. Nothing outside them is ever deleted. */
@Internal
public final class TableLocations {
  static final List<String> DATA_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  private final TableView table;
  private final List<NormalizedLocation> roots = new ArrayList<>();

  /** Refuses a table whose files may be another's too. */
  public TableLocations(TableView table) {
    checkCollectable(table);
    this.table = table;
    directories(table).forEach(location -> roots.add(NormalizedLocation.of(location)));
    String current = table.metadata().metadataFileLocation();
    if (current != null
        && roots.stream()
            .noneMatch(root -> NormalizedLocation.of(current).real().isInside(root.real()))) {
      throw refuse(
          table,
          "its metadata is at %s, but says that the table is at %s. A copied table still points at the original's files"
              .formatted(current, table.metadata().location()));
    }
  }

  /** As the table spells them, its own location first. One may lie in another. */
  public static List<String> directories(TableView table) {
    Stream<String> others =
        Stream.concat(DATA_PROPERTIES.stream(), Stream.of(TableProperties.WRITE_METADATA_LOCATION))
            .map(table.properties()::get)
            .filter(StringUtils::isNotBlank);
    return Stream.concat(Stream.of(table.metadata().location()), others).toList();
  }

  public static void checkCollectable(TableView table) {
    if (!Boolean.parseBoolean(table.metadata().property(TableProperties.GC_ENABLED, "true"))) {
      throw refuse(table, "it has gc.enabled=false, so other tables may use them");
    }
  }

  /** For those who delete files under the table's location that it does not list. */
  public void checkHasDirectory() {
    if (roots.get(0).isRoot()) {
      throw refuse(
          table,
          "its location is a whole bucket, which may hold anything. Vacuum it without orphans, or"
              + " drop it without a purge");
    }
  }

  public static SinterException refuse(TableView table, String why) {
    return new SinterException(
        Code.UNSUPPORTED_TABLE, "Cannot delete files of " + table + ": " + why);
  }

  public boolean contains(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    return roots.stream().anyMatch(file::isInside);
  }
}
