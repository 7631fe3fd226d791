package io.sinter.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;

/** A table to compact. Run as a program, it generates one, so that the heap is given back. */
enum Workload {
  UPSERT(Orders::generateUpserted),
  POSDEL(Lineitems::generatePositionDeletes),
  DV(Lineitems::generateDeletionVectors),
  APPEND(Lineitems::generateSmallFiles),
  PACK(Lineitems::generateLargeRowGroups),
  ORDERS_1M((location, scale) -> Orders.generateAppended(location, scale / 10)),
  STEADY(Orders::generateAppended),
  ORDERS_100M((location, scale) -> Orders.generateAppended(location, scale * 10)),
  SORTED(Orders::generateSorted),
  UNPARTITIONED(Orders::generateUnpartitioned),
  WIDE_KEYS(WideKeys::generate),
  PLAN(Lineitems::generateManifests);

  private interface Generator {
    void generate(Path location, double scale) throws IOException;
  }

  private final Generator generator;

  Workload(Generator generator) {
    this.generator = generator;
  }

  public static void main(String[] args) throws IOException {
    valueOf(args[0]).generator.generate(Path.of(args[1]), Double.parseDouble(args[2]));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
