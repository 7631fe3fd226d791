package io.sinter.benchmark;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * One piece of work on one workload. A target is the least speed-up over the faster of Spark and
 * Flink.
 */
enum Case {
  UPSERT(Workload.UPSERT, 5, "rewrite-all=true"),
  UPSERT_CLEAR(Workload.UPSERT, 10),
  UPSERT_CONVERT(Workload.UPSERT, 10, "strategy=rewrite-deletes"),
  POSDEL(Workload.POSDEL, 2, "rewrite-all=true"),
  POSDEL_MERGE(Workload.POSDEL, 3, "strategy=rewrite-deletes"),
  DV(Workload.DV, 2, "rewrite-all=true"),
  APPEND(Workload.APPEND, 2, "rewrite-all=true"),
  POSDEL_CONTENDED(Workload.POSDEL, 0, "rewrite-all=true"),
  DV_CONTENDED(Workload.DV, 0, "rewrite-all=true"),
  SORT(Workload.APPEND, 3, PointQueries.SINTER_FILE_SIZE),
  ZORDER(Workload.APPEND, 3, PointQueries.SINTER_FILE_SIZE),
  SORT_CONTENDED(Workload.APPEND, 0, PointQueries.SINTER_FILE_SIZE),
  ZORDER_CONTENDED(Workload.APPEND, 0, PointQueries.SINTER_FILE_SIZE),
  UPSERT_LATENCY(Workload.UPSERT, 0, "rewrite-all=true"),
  APPEND_LATENCY(Workload.APPEND, 0, "rewrite-all=true"),
  PACK(Workload.PACK, 0),
  WIDE_KEYS(Workload.WIDE_KEYS, 0),
  PLAN(Workload.PLAN, 0),
  CLEAR_1M(Workload.ORDERS_1M, 0, Clearing.options()),
  CLEAR_10M(Workload.STEADY, 0, Clearing.options()),
  CLEAR_100M(Workload.ORDERS_100M, 0, Clearing.options()),
  STEADY(Workload.STEADY, 0, "poll-interval=1s"),
  STEADY_EAGER(Workload.STEADY, 0, Steady.eagerOptions()),
  STEADY_REWRITE(Workload.STEADY, 0, Steady.eagerOptions()),
  PUBLISH(Workload.STEADY, 0, Publishing.options()),
  CLUSTER(Workload.SORTED, 0, Clustering.options()),
  MIGRATE(Workload.UNPARTITIONED, 0, Migration.options());

  private final Workload workload;
  private final int target;
  private final List<String> options;

  Case(Workload workload, int target, String... options) {
    this.workload = workload;
    this.target = target;
    this.options = List.of(options);
  }

  Workload workload() {
    return workload;
  }

  /** Zero where the case is no race. */
  int target() {
    return target;
  }

  /** The least speed-up over Amoro, or zero if there is none for these settings. */
  double targetOverAmoro(Settings settings) {
    if (this == PACK) {
      return settings.scale >= 1 ? 8 : 0;
    } else if (this != UPSERT && this != POSDEL && this != APPEND) {
      return 0;
    } else if (settings.jvmDefaults) {
      return settings.scale == 10 ? 3 : 0;
    }
    return settings.scale == 1 ? 3.5 : 0;
  }

  List<String> options() {
    return options;
  }

  String command() {
    if (isContinuous()) {
      return "run";
    }
    if (!orderBy().isEmpty()) {
      return "optimize";
    }
    return this == PLAN ? "plan" : "compact";
  }

  /** The column of a sort, or those of a z-order. */
  List<String> orderBy() {
    return switch (this) {
      case SORT, SORT_CONTENDED -> List.of("l_partkey");
      case ZORDER, ZORDER_CONTENDED -> List.of("l_partkey", "l_shipdate");
      default -> List.of();
    };
  }

  boolean isContinuous() {
    return clears() || workload == Workload.STEADY || this == CLUSTER || this == MIGRATE;
  }

  boolean clears() {
    return this == CLEAR_1M || this == CLEAR_10M || this == CLEAR_100M;
  }

  /** Iceberg's Flink job and Amoro's driver cannot rewrite format v3 or merge deletes. */
  List<Engine> engines() {
    return switch (this) {
      case STEADY,
          STEADY_EAGER,
          STEADY_REWRITE,
          PUBLISH,
          CLUSTER,
          MIGRATE,
          SORT_CONTENDED,
          ZORDER_CONTENDED ->
          List.of(Engine.SINTER);
      case POSDEL_CONTENDED, UPSERT_LATENCY, APPEND_LATENCY ->
          List.of(Engine.SINTER, Engine.BASELINE, Engine.SPARK, Engine.FLINK);
      case WIDE_KEYS, PLAN, CLEAR_1M, CLEAR_10M, CLEAR_100M ->
          List.of(Engine.SINTER, Engine.BASELINE);
      case POSDEL_MERGE, DV, DV_CONTENDED, SORT, ZORDER ->
          List.of(Engine.SINTER, Engine.BASELINE, Engine.SPARK);
      default -> List.of(Engine.values());
    };
  }

  /** The case that an engine really runs: a peer can clear equality deletes only by rewriting. */
  Case asRunBy(Engine engine) {
    return !engine.isSinter() && (this == UPSERT_CLEAR || this == UPSERT_CONVERT) ? UPSERT : this;
  }

  boolean contended() {
    return this == POSDEL_CONTENDED
        || this == DV_CONTENDED
        || this == SORT_CONTENDED
        || this == ZORDER_CONTENDED;
  }

  /** For a case on slow storage, the same work on the local disk. */
  Optional<Case> withoutLatency() {
    return switch (this) {
      case UPSERT_LATENCY -> Optional.of(UPSERT);
      case APPEND_LATENCY -> Optional.of(APPEND);
      default -> Optional.empty();
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
