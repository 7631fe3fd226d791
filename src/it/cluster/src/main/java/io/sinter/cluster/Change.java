package io.sinter.cluster;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;

/** The writer's change number {@code version}: an upsert or a delete of one key. */
record Change(long id, long version, String note, boolean isDelete) {
  /** Changes are written in batches that end in an upsert, so a table shows how many it has. */
  static final int BATCH = 10;

  private static final int KEYS = 200_000;

  static Change number(long seed, long version) {
    SplittableRandom random = new SplittableRandom(seed + version);
    return new Change(
        random.nextInt(KEYS), version, Long.toHexString(random.nextLong()), version % BATCH == 0);
  }

  /** The rows of a table that has had the first {@code count} changes, by key. */
  static Map<Long, Change> model(long seed, long count) {
    Map<Long, Change> rows = new HashMap<>();
    for (long version = 0; version < count; version++) {
      Change change = number(seed, version);
      rows.put(change.id, change);
    }
    rows.values().removeIf(Change::isDelete);
    return rows;
  }
}
