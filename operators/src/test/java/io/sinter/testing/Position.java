package io.sinter.testing;

import org.apache.iceberg.DataFile;

/** Where a row is stored. */
public record Position(DataFile file, long row) {
  public String path() {
    return file.location();
  }
}
