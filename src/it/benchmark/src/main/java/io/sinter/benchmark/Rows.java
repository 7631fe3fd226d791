package io.sinter.benchmark;

import java.nio.charset.StandardCharsets;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** A table's rows, as their count and the sum of a hash of each, so that order does not matter. */
record Rows(long count, String checksum) {
  /** The Spark expression that hashes every column of a row. */
  static final String ALL_COLUMNS = "xxhash64(*)";

  /** Starts the message of every failure that is about rows. */
  static final String WRONG = "WRONG ROWS";

  /** What Spark's {@code crc32} of these texts sums to. */
  static Rows ofText(Stream<String> rows) {
    LongSummaryStatistics hashes = rows.mapToLong(Rows::crc32).summaryStatistics();
    return new Rows(hashes.getCount(), Long.toString(hashes.getSum()));
  }

  void require(Rows expected, String where) {
    if (!equals(expected)) {
      throw new RunFailure(WRONG + " %s: expected %s, read %s", where, expected, this);
    }
  }

  private static long crc32(String text) {
    CRC32 crc = new CRC32();
    crc.update(text.getBytes(StandardCharsets.UTF_8));
    return crc.getValue();
  }
}
