package io.sinter.verify;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.disk.KeySpace;
import io.sinter.error.GateRejection;
import io.sinter.error.SinterException;
import io.sinter.io.IoParallelism;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.task.Candidate;
import io.sinter.task.PositionMap;
import io.sinter.task.Task;
import io.sinter.task.TaskKind;
import io.sinter.task.VerifiedCandidate;
import io.sinter.verify.keys.EqualityDeletedRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.IntConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks that a candidate changes no row. It works out the dead rows afresh from the snapshot's
 * manifests, and reads the candidate's files back from storage.
 */
@Internal
public final class Gate {
  private final TableView table;
  private final Candidate candidate;
  private final PositionDeletedRows listed;

  private Gate(TableView table, Candidate candidate) {
    this.table = table;
    this.candidate = candidate;
    this.listed = PositionDeletedRows.of(table);
  }

  /** As {@link #check(TableView, ManifestCache.Entries, Task, Candidate, KeySpace)}, uncached. */
  public static VerifiedCandidate check(
      TableView table,
      ManifestCache.Entries snapshot,
      Task task,
      Candidate candidate,
      long keyMemoryBytes) {
    return check(table, snapshot, task, candidate, KeySpace.of(keyMemoryBytes));
  }

  /**
   * Passes the candidate or throws.
   *
   * @param snapshot the entries of the plan's snapshot
   * @throws SinterException if the candidate must not be committed
   */
  public static VerifiedCandidate check(
      TableView table,
      ManifestCache.Entries snapshot,
      Task task,
      Candidate candidate,
      KeySpace keys) {
    if (task.kind() == TaskKind.RETIRE) {
      require(candidate.locations().isEmpty(), "a retirement wrote files");
      return new VerifiedCandidate(candidate, 0, 0, 0, 0);
    }
    Gate gate = new Gate(table, candidate);
    DeleteScope scope = new DeleteScope(table, snapshot, task.group().files());
    gate.checkKept(scope, task);
    List<RoaringBitmap> dead = gate.listed.under(scope, gate::isResolved);
    if (task.kind() != TaskKind.MERGE) {
      long seed = task.plan().id().hashCode();
      EqualityDeletedRows.addTo(dead, scope.inputs(), scope.equality(), table, seed, keys);
    }
    return task.kind() == TaskKind.REWRITE
        ? new RewrittenRows(table, candidate).check(scope, dead, task)
        : passed(candidate, scope, dead, gate.checkDeletes(scope, dead));
  }

  /**
   * Throws unless the candidate has the rows of the file, but for those that are to be left out.
   */
  public static void checkCopy(
      TableView table,
      DataFile input,
      RoaringBitmap leftOut,
      Candidate candidate,
      TablePolicy policy) {
    for (DataFile output : candidate.data()) {
      require(
          Partition.of(output).equals(Partition.of(input)),
          output.location() + " changed partition");
      requireLength(table, output);
    }
    new RewrittenRows(table, candidate).checkInOrder(List.of(input), List.of(leftOut), policy);
  }

  static VerifiedCandidate passed(
      Candidate candidate, DeleteScope scope, List<RoaringBitmap> dead, RowDigest digest) {
    long rows = scope.inputs().stream().mapToLong(DataFile::recordCount).sum();
    long deadRows = dead.stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    return new VerifiedCandidate(candidate, rows - deadRows, deadRows, digest.value(), 0);
  }

  /**
   * The candidate of a whole sort, from those of its key ranges in their order. It is empty unless
   * they used one schema and have each live row once between them.
   */
  public static Optional<VerifiedCandidate> join(List<VerifiedCandidate> ranges) {
    Candidate first = ranges.get(0).candidate();
    List<DataFile> data = new ArrayList<>();
    List<PositionMap> maps = new ArrayList<>();
    for (VerifiedCandidate range : ranges) {
      data.addAll(range.candidate().data());
      maps.addAll(range.candidate().maps());
    }
    if (ranges.stream().mapToLong(VerifiedCandidate::unclaimed).sum() != 0
        || ranges.stream().anyMatch(range -> range.candidate().schemaId() != first.schemaId())) {
      return Optional.empty();
    }
    return Optional.of(
        new VerifiedCandidate(
            Candidate.ofSorted(first.schemaId(), data, first.dropped(), maps),
            ranges.stream().mapToLong(VerifiedCandidate::liveRows).sum(),
            ranges.get(0).deadRows(),
            ranges.stream().mapToLong(VerifiedCandidate::digest).sum(),
            0));
  }

  /**
   * A kept file kills the same rows before and after, so neither side needs it read. But that holds
   * only of one that the commit leaves in place, and that no new vector hides.
   */
  private void checkKept(DeleteScope scope, Task task) {
    long own =
        scope.positional().stream()
            .filter(delete -> !isResolved(delete) && ContentFileUtil.isFileScoped(delete))
            .count();
    require(
        candidate.kept().isEmpty()
            || (task.kind() != TaskKind.REWRITE && !table.isV3() && own == candidate.kept().size()),
        "it counts on a delete file that would not stay in force");
  }

  private boolean isResolved(DeleteFile delete) {
    return !candidate.kept().contains(delete.location());
  }

  /** With every delete that the task covers taken away, each file must have the same dead rows. */
  private RowDigest checkDeletes(DeleteScope scope, List<RoaringBitmap> dead) {
    require(candidate.data().isEmpty(), "a delete task wrote data");
    Map<String, DeleteFile> added = new HashMap<>();
    for (DeleteFile file : candidate.deletes()) {
      require(added.put(file.referencedDataFile(), file) == null, "a data file got two deletes");
    }
    List<RoaringBitmap> unchanged =
        listed.under(
            scope,
            delete ->
                ContentFileUtil.isFileScoped(delete)
                    && isResolved(delete)
                    && candidate
                        .unchanged()
                        .contains(ContentFileUtil.referencedDataFileLocation(delete)));
    List<Supplier<RoaringBitmap>> reads = new ArrayList<>();
    for (int i = 0; i < dead.size(); i++) {
      DataFile input = scope.inputs().get(i);
      DeleteFile replacement = added.remove(input.location());
      require(
          replacement == null || !candidate.unchanged().contains(input.location()),
          input.location() + " is both unchanged and changed");
      RoaringBitmap old = unchanged.get(i);
      reads.add(() -> replacement == null ? old : listed.inNew(replacement, input));
    }
    List<RoaringBitmap> after = IoParallelism.of(table.io()).all(reads);
    RowDigest digest = new RowDigest();
    for (int i = 0; i < dead.size(); i++) {
      requireSame(dead.get(i), after.get(i), scope.inputs().get(i));
      long file = (long) i << 32;
      after.get(i).forEach((IntConsumer) position -> digest.add(file | position));
    }
    require(added.isEmpty(), "it deletes from files outside its group");
    return digest;
  }

  static void requireSame(RoaringBitmap dead, RoaringBitmap claimed, DataFile file) {
    int revived = RoaringBitmap.andNotCardinality(dead, claimed);
    int lost = RoaringBitmap.andNotCardinality(claimed, dead);
    require(
        revived == 0 && lost == 0,
        "%d deleted rows of %s would come back, and %d live rows would be lost"
            .formatted(revived, file.location(), lost));
  }

  /** Readers trust the manifest's length, so a wrong one loses rows as surely as a wrong file. */
  static void requireLength(TableView table, ContentFile<?> file) {
    long length = table.io().newInputFile(file.location()).getLength();
    require(
        length == file.fileSizeInBytes(),
        "%s has %d bytes, not %d".formatted(file.location(), length, file.fileSizeInBytes()));
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw GateRejection.of(otherwise);
    }
  }
}
