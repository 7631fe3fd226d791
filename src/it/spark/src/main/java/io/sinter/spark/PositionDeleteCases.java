package io.sinter.spark;

import java.io.IOException;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.ActionsProvider;
import org.apache.iceberg.actions.RewritePositionDeleteFiles.FileGroupRewriteResult;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;

/** Calls of one action, written for no provider in particular. Each prints what it reports. */
public final class PositionDeleteCases {
  /** Its delete files each serve a partition. */
  static final String SHARED = "shared";

  /** Its delete files each serve one data file. */
  static final String SCOPED = "scoped";

  private PositionDeleteCases() {}

  public static void run(ActionsProvider actions, String warehouse) throws IOException {
    HadoopTables tables = new HadoopTables(new Configuration());
    Table shared = tables.load(warehouse + "/db/" + SHARED);
    Table scoped = tables.load(warehouse + "/db/" + SCOPED);
    Expression all = Expressions.alwaysTrue();
    for (String order : List.of("none", "bytes-asc", "bytes-desc", "files-asc", "files-desc")) {
      run(actions, shared, all, Map.of("rewrite-job-order", order));
    }
    run(actions, shared, Expressions.in("region", 1, 3), Map.of("min-input-files", "2"));
    run(
        actions,
        shared,
        Expressions.equal("region", 2),
        Map.of("max-file-group-size-bytes", "5000", "min-input-files", "2"));
    run(
        actions,
        scoped,
        Expressions.lessThan("region", 2),
        Map.of("partial-progress.enabled", "true"));
  }

  private static void run(
      ActionsProvider actions, Table table, Expression filter, Map<String, String> options)
      throws IOException {
    long start = table.currentSnapshot().snapshotId();
    BitSet rows = rows(table);
    String name = table.name().substring(table.name().lastIndexOf('/') + 1);
    System.out.printf("case %s, %s, %s%n", name, filter, new TreeMap<>(options));
    var result =
        actions
            .rewritePositionDeletes(table)
            .filter(filter)
            .options(options)
            // Spark lists groups as they finish, which shows the job order only if they take turns.
            .option("max-concurrent-file-group-rewrites", "1")
            .execute();
    Stream<String> groups = result.rewriteResults().stream().map(PositionDeleteCases::describe);
    // Iceberg's planner meets partitions in an order that changes from run to run, in Spark too.
    // That order is the job order "none", and decides which group gets which global index.
    boolean ordered = !options.getOrDefault("rewrite-job-order", "none").equals("none");
    (ordered ? groups : groups.sorted()).forEach(System.out::println);
    System.out.println(
        "  global indexes "
            + result.rewriteResults().stream().map(g -> g.info().globalIndex()).sorted().toList());
    if (table.currentSnapshot().snapshotId() == start || !rows(table).equals(rows)) {
      throw new AssertionError("Nothing was committed, or the rows changed");
    }
    // The next case, and the other provider, start from the very same files.
    table.manageSnapshots().rollbackTo(start).commit();
  }

  private static String describe(FileGroupRewriteResult group) {
    return "  region %d, group %d: rewrote %d files of %d bytes"
        .formatted(
            group.info().partition().get(0, Integer.class),
            group.info().partitionIndex(),
            group.rewrittenDeleteFilesCount(),
            group.rewrittenBytesCount());
  }

  private static BitSet rows(Table table) throws IOException {
    BitSet ids = new BitSet();
    try (var rows = IcebergGenerics.read(table).build()) {
      for (Record row : rows) {
        ids.flip(row.get(0, Long.class).intValue());
      }
    }
    return ids;
  }
}
