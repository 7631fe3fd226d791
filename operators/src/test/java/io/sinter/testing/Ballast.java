package io.sinter.testing;

import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;

/** Healthy files that exist only in manifests, so that any attempt to read one fails. */
public final class Ballast {
  private Ballast() {}

  /** Adds one manifest of files to a table that is partitioned by region, and returns its path. */
  public static String add(TestTable table, String region, int files) {
    AppendFiles append = table.table().newFastAppend();
    String name = UUID.randomUUID().toString();
    for (int i = 0; i < files; i++) {
      append.appendFile(
          DataFiles.builder(table.table().spec())
              .withPath("/ballast/" + name + "-" + i + ".parquet")
              .withPartitionPath("region=" + region)
              .withFileSizeInBytes(512L << 20)
              .withRecordCount(5_000_000)
              .build());
    }
    append.commit();
    return table.snapshot().dataManifests(table.table().io()).get(0).path();
  }
}
