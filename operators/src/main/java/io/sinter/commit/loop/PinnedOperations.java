package io.sinter.commit.loop;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.io.IoParallelism;
import io.sinter.snapshot.ManifestCache;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Shows Iceberg's updates one fixed version of a table. They refresh before they apply, and would
 * otherwise build on a version that nobody validated. Nothing commits through it.
 */
@Internal
public final class PinnedOperations implements TableOperations {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final TableOperations real;
  private final ManifestBoundsRepair bounds = new ManifestBoundsRepair();
  private TableView base;
  private int schemaId;

  /** The parent is the snapshot that the update will build on. */
  public PinnedOperations(TableOperations real, TableView base, Snapshot parent) {
    this.real = real;
    this.base = forNewUpdates(withPartitionTypes(base, parent));
    this.schemaId = base.metadata().currentSchemaId();
  }

  /** A manifest records the schema that it is written with, so that changes only if it must. */
  private static TableView withPartitionTypes(TableView table, Snapshot parent) {
    boolean needed =
        ManifestCache.list(table, parent).stream()
            .anyMatch(manifest -> table.hasDroppedSource(manifest.partitionSpecId()));
    return needed ? table.withDroppedSources() : table;
  }

  /** An update reads these settings as it is made. They are never stored. */
  private static TableView forNewUpdates(TableView table) {
    Map<String, String> overrides = new HashMap<>();
    // Merging manifests renumbers the row ids of the files that it moves.
    overrides.put(TableProperties.MANIFEST_MERGE_ENABLED, "false"); // guard: no-manifest-merge
    // Or on version 1, a manifest that is added whole would be copied.
    overrides.put(TableProperties.SNAPSHOT_ID_INHERITANCE_ENABLED, "true");
    return table.with(TableMetadata.buildFrom(table.metadata()).setProperties(overrides).build());
  }

  /** Writes the manifests of an update that was made on {@link #table}, and commits nothing. */
  public Snapshot apply(SnapshotUpdate<?> update, IoParallelism ioParallelism) {
    ExecutorService pool = ioParallelism.requests() == 1 ? inThisThread() : ioParallelism.newPool();
    try {
      update.scanManifestsWith(pool);
      return corrected(update.apply());
    } finally {
      pool.shutdownNow();
    }
  }

  /** Iceberg sleeps for 10 ms whenever it finds a pool still at work, three times in an attempt. */
  private static ExecutorService inThisThread() {
    return new ThreadPoolExecutor(0, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
      @Override
      public void execute(Runnable job) {
        job.run();
      }
    };
  }

  /** The snapshot with the table's real schema, and with bounds that hold. */
  private Snapshot corrected(Snapshot staged) {
    String list = bounds.correctedList(base, staged);
    if (list.equals(staged.manifestListLocation()) && Objects.equals(staged.schemaId(), schemaId)) {
      return staged;
    }
    try {
      ObjectNode json = (ObjectNode) JSON.readTree(SnapshotParser.toJson(staged));
      json.put("manifest-list", list).put("schema-id", schemaId);
      return SnapshotParser.fromJson(json.toString());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void pin(TableView newBase, Snapshot parent) {
    this.base = withPartitionTypes(newBase, parent);
    this.schemaId = newBase.metadata().currentSchemaId();
  }

  public Table table() {
    return new BaseTable(this, base.name().text());
  }

  @Override
  public TableMetadata current() {
    return base.metadata();
  }

  @Override
  public TableMetadata refresh() {
    return base.metadata();
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    throw new UnsupportedOperationException("Apply the update, and publish its snapshot");
  }

  @Override
  public FileIO io() {
    return base.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return real.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return base.locations();
  }

  @Override
  public long newSnapshotId() {
    return real.newSnapshotId();
  }
}
