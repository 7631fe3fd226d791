package io.sinter.upkeep.manifests;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.commit.loop.FileChanges;
import io.sinter.commit.loop.ManifestSorter;
import io.sinter.commit.loop.SnapshotDiff;
import io.sinter.delta.replay.DeltaVersion;
import io.sinter.error.SinterException;
import io.sinter.snapshot.Receipt;
import io.sinter.snapshot.Snapshots;
import io.sinter.snapshot.StagedWapBatch;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepCommit;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.RawManifests;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteManifests;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Rewrites a branch's data and delete manifests, clustered by partition. For one run. */
@Internal
public final class ManifestRewrite {
  private static final String OPERATION = "checkpoint";

  /**
   * What was rewritten.
   *
   * @param snapshotId null if nothing was committed
   * @param added empty in a dry run
   * @param checkpoint null unless it is a Delta table
   */
  public record Result(
      String table,
      boolean dryRun,
      @Nullable Long snapshotId,
      @JsonIgnore List<ManifestFile> rewritten,
      @JsonIgnore List<ManifestFile> added,
      @Nullable Checkpoint checkpoint)
      implements UpkeepResult {
    @JsonProperty
    public int rewrittenManifests() {
      return rewritten.size();
    }

    @JsonProperty
    public int addedManifests() {
      return added.size();
    }

    @JsonProperty
    @Override
    public List<String> warnings() {
      return List.of();
    }

    @Override
    public String describe() {
      String manifests = Figures.count(rewritten.size(), "manifest");
      if (checkpoint != null) {
        String done = dryRun ? "would write" : "wrote";
        return "%s: %s a checkpoint of version %d"
            .formatted(table, checkpoint.written() ? done : "already has", checkpoint.version());
      } else if (rewritten.isEmpty()) {
        return table + ": the manifests are already in order";
      }
      return dryRun
          ? table + ": would rewrite " + manifests
          : table + ": rewrote " + manifests + " into " + added.size();
    }
  }

  /**
   * The checkpoint of a Delta table's head.
   *
   * @param written whether it was missing
   */
  public record Checkpoint(long version, boolean written) {}

  private final UpkeepTarget target;
  private final Map<String, String> summary = new HashMap<>();
  private Predicate<ManifestFile> wanted = manifest -> true;
  private @Nullable Integer specId;
  private List<String> sortFields = List.of();
  private @Nullable String directory;
  private List<ManifestFile> inputs = List.of();
  private List<ManifestFile> outputs = List.of();

  public ManifestRewrite(UpkeepTarget target) {
    this.target = target;
  }

  /**
   * Rewrites only the manifests that still list removed files. Those entries keep each column's
   * least and greatest value, so a purge is not complete until they are gone.
   */
  public static Result dropRemovedEntries(UpkeepTarget target) {
    return new ManifestRewrite(target)
        .rewriteIf(manifest -> Objects.requireNonNullElse(manifest.deletedFilesCount(), 0) > 0)
        .run();
  }

  /** When the newest snapshot that a checkpoint made was committed, if it is still there. */
  public static Optional<Instant> lastTime(TableMetadata table) {
    return table.snapshots().stream()
        .filter(each -> OPERATION.equals(Snapshots.summary(each).get(Receipt.OPERATION)))
        .map(each -> Instant.ofEpochMilli(each.timestampMillis()))
        .max(Comparator.naturalOrder());
  }

  public ManifestRewrite rewriteIf(Predicate<ManifestFile> predicate) {
    this.wanted = predicate;
    return this;
  }

  /** Unset, the manifests of every spec are rewritten, each into its own. */
  public ManifestRewrite specId(int id) {
    this.specId = id;
    return this;
  }

  /** The partition fields to cluster by. Unset, all of them in their order. */
  public ManifestRewrite sortBy(List<String> partitionFields) {
    this.sortFields = List.copyOf(partitionFields);
    return this;
  }

  /** Where to write the new manifests. They stay there. */
  public ManifestRewrite stagingLocation(String location) {
    this.directory = location;
    return this;
  }

  public ManifestRewrite snapshotProperty(String key, String value) {
    summary.put(key, value);
    return this;
  }

  /** What {@link #run} would do. It changes nothing. */
  public Result plan() {
    TableView table = target.refresh();
    DeltaVersion delta = table.delta();
    if (delta != null) {
      return LogCheckpoint.run(target, delta, true);
    }
    List<ManifestFile> due = due(target.onItsBranch(table)).stream().flatMap(List::stream).toList();
    return new Result(target.name(), true, null, due, List.of(), null);
  }

  public Result run() {
    TableView table = target.refresh();
    DeltaVersion delta = table.delta();
    if (delta != null) {
      return LogCheckpoint.run(target, delta, false);
    }
    Long snapshotId = new UpkeepCommit(target, OPERATION).run(table, this::write);
    return new Result(target.name(), false, snapshotId, inputs, outputs, null);
  }

  private void write(UpkeepCommit.Draft draft) {
    TableView table = draft.view();
    // Appends leave the inputs alone, so after a lost race the new manifests are still good. The
    // exception is the first commit after an upgrade, which gives the same manifests row ids.
    if (inputs.isEmpty() || !identities(manifests(table)).containsAll(identities(inputs))) {
      List<List<ManifestFile>> groups = due(table);
      ManifestSorter sorter =
          new ManifestSorter(table, target.ioParallelism(), sortFields, this::newLocation);
      List<ManifestFile> written =
          groups.stream().flatMap(group -> sorter.rewrite(group).stream()).toList();
      inputs = groups.stream().flatMap(List::stream).toList();
      outputs = written;
    }
    if (!inputs.isEmpty()) {
      StagedWapBatch.check(table, target.settings(), target.clock().instant());
      draft.stage(
          new FileChanges(),
          pinned -> {
            RewriteManifests rewrite = pinned.rewriteManifests();
            inputs.forEach(rewrite::deleteManifest);
            outputs.forEach(rewrite::addManifest);
            summary.forEach(rewrite::set);
            return rewrite;
          });
    }
  }

  private static Set<List<Object>> identities(List<ManifestFile> manifests) {
    return manifests.stream().map(SnapshotDiff::identity).collect(Collectors.toSet());
  }

  private String newLocation() {
    String name = UUID.randomUUID() + "-m0.avro";
    return directory == null
        ? target.table().operations().metadataFileLocation(name)
        : StringUtils.stripEnd(directory, "/") + "/" + name;
  }

  private static List<ManifestFile> manifests(TableView table) {
    Snapshot head = table.metadata().currentSnapshot();
    return head == null ? List.of() : RawManifests.list(table.io(), head);
  }

  private List<List<ManifestFile>> due(TableView table) {
    checkOptions(table.metadata());
    long targetBytes = ManifestSorter.targetBytes(table);
    Map<String, List<ManifestFile>> groups = new TreeMap<>();
    for (ManifestFile manifest : manifests(table)) {
      if ((specId == null || specId == manifest.partitionSpecId())
          && wanted.test(manifest)
          && ManifestSorter.canRewrite(manifest)) {
        groups
            .computeIfAbsent(
                manifest.content() + "/" + manifest.partitionSpecId(), key -> new ArrayList<>())
            .add(manifest);
      }
    }
    return groups.values().stream().filter(group -> !isInOrder(group, targetBytes)).toList();
  }

  private void checkOptions(TableMetadata table) {
    PartitionSpec spec = table.spec(specId == null ? table.defaultSpecId() : specId);
    if (spec == null) {
      throw SinterException.badInput("Table " + target.name() + " has no partition spec " + specId);
    }
    for (String field : sortFields) {
      if (spec.partitionType().field(field) == null) {
        throw SinterException.badInput(
            "Cannot sort manifests by '%s': partition spec %d has no such field"
                .formatted(field, spec.specId()));
      }
    }
  }

  /** What a rewrite leaves passes this test, so a second run changes nothing. */
  private boolean isInOrder(List<ManifestFile> group, long targetBytes) {
    if (group.stream().anyMatch(ManifestFile::hasDeletedFiles)) {
      return false;
    }
    return group.size() == 1
        || (sortFields.isEmpty()
            && group.stream().noneMatch(ManifestFile::hasAddedFiles)
            && group.stream().map(ManifestFile::snapshotId).distinct().count() == 1
            && group.stream().filter(manifest -> manifest.length() < targetBytes).count() <= 1);
  }
}
