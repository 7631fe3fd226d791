package io.sinter.simulation;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.sinter.catalog.TableName;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import io.sinter.testing.TableBuilder;
import io.sinter.testing.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;

/** What the actors of one run share: the dice, the table, the model, a cache and the log. */
record SimulationState(
    SeededChoices choices,
    InMemoryStore store,
    SimulatedCatalog catalog,
    Model model,
    ManifestCache manifests,
    String branch,
    List<String> log,
    Map<String, Long> counts) {
  static final TableName TABLE = new TableName("db.simulated");

  private static final Schema SCHEMA =
      new Schema(
          required(Row.ID, "id", Types.IntegerType.get()),
          optional(Row.REGION, "region", Types.StringType.get()),
          required(Row.TAG, "tag", Types.StringType.get()),
          optional(Row.TAG + 1, "extra", Types.IntegerType.get()));

  static SimulationState from(long seed) {
    SeededChoices choices = new SeededChoices(seed);
    int version = choices.pick(List.of(1, 2, 2, 2, 2, 2, 3, 3, 3));
    FileFormat format = choices.chance(0.12) ? FileFormat.PARQUET : FileFormat.AVRO;
    TableBuilder table =
        TestTable.builder()
            .schema(SCHEMA)
            .version(version)
            .format(format)
            // File names are random. Compressed, they would make sizes, and so plans, random too.
            .property(TableProperties.AVRO_COMPRESSION, "uncompressed")
            .property(TableProperties.PARQUET_COMPRESSION, "uncompressed")
            // So that the row groups of these files are large enough to be spliced.
            .property(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "450")
            .property(TableProperties.COMMIT_NUM_RETRIES, "0")
            .property(
                TableProperties.MANIFEST_MIN_MERGE_COUNT, choices.pick(List.of("2", "4", "100")));
    table.partitioned(
        choices.<UnaryOperator<PartitionSpec.Builder>>pick(
            List.of(
                spec -> spec,
                spec -> spec.identity("region"),
                spec -> spec.truncate("id", Row.IDS_PER_PARTITION))));
    SimulatedCatalog.Protocol protocol = choices.pick(List.of(SimulatedCatalog.Protocol.values()));
    String branch = choices.chance(0.1) ? "audit" : SnapshotRef.MAIN_BRANCH;
    InMemoryStore store = new InMemoryStore();
    SimulatedCatalog catalog =
        new SimulatedCatalog(store, protocol, table.metadata("memory:/table"));
    SimulationState state =
        new SimulationState(
            choices,
            store,
            catalog,
            new Model(catalog, store),
            new ManifestCache(IoParallelism.NONE),
            branch,
            new ArrayList<>(),
            new TreeMap<>());
    state.note("v%d %s table, %s catalog, branch %s", version, format, protocol, branch);
    return state;
  }

  TableMetadata metadata() {
    return catalog.current();
  }

  Snapshot head() {
    SnapshotRef ref = metadata().ref(branch);
    return ref == null ? null : metadata().snapshot(ref.snapshotId());
  }

  void count(String event) {
    count(event, 1);
  }

  void count(String event, long times) {
    if (times > 0) {
      counts.merge(event, times, Long::sum);
    }
  }

  long expiries() {
    return counts.getOrDefault(Neighbours.Action.EXPIRE.name(), 0L)
        + counts.getOrDefault(Neighbours.Action.ERASE_LAST_COMMIT.name(), 0L);
  }

  void note(String format, Object... arguments) {
    log.add(format.formatted(arguments));
  }
}
