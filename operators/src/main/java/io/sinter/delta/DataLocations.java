package io.sinter.delta;

import io.sinter.Internal;
import io.sinter.delta.replay.DeltaVersion;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.transforms.Transforms;

/**
 * Puts new files in directories named as Hive names them. Readers take partition values from the
 * log, so where such a name would be hidden, outdated by a renaming or too long, there is none.
 */
@Internal
public record DataLocations(String directory, boolean namesPartitions) implements LocationProvider {
  /** Where the change feed's files are. */
  public static final String CHANGE_DATA = "_change_data";

  private static final int MAX_NAME = 200;

  static DataLocations of(DeltaVersion table) {
    return new DataLocations(table.log().table(), !table.columns().isMapped());
  }

  public static DataLocations ofChangeFeed(DeltaVersion table) {
    return new DataLocations(table.log().table() + "/" + CHANGE_DATA, false);
  }

  @Override
  public String newDataLocation(String name) {
    return directory + "/" + name;
  }

  @Override
  public String newDataLocation(PartitionSpec spec, StructLike partition, String name) {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Object value = partition.get(i, Object.class);
      String text =
          value == null
              ? "__HIVE_DEFAULT_PARTITION__"
              : Transforms.identity()
                  .toHumanString(spec.schema().findType(field.sourceId()), value);
      String level = escape(field.name()) + "=" + escape(text);
      if (!namesPartitions
          || level.length() > MAX_NAME
          || StringUtils.startsWithAny(level, "_", ".")) {
        return newDataLocation(name);
      }
      path.append(level).append('/');
    }
    return newDataLocation(path + name);
  }

  private static String escape(String text) {
    return URLEncoder.encode(text, StandardCharsets.UTF_8).replace("+", "%20").replace("*", "%2A");
  }
}
