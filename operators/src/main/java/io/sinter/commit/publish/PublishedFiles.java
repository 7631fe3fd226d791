package io.sinter.commit.publish;

import io.sinter.catalog.TableView;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.Candidate;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;

/**
 * The files that a publication has: those of a snapshot of the source, without its equality
 * deletes, and with the results of a plan in place of what they replace.
 */
final class PublishedFiles {
  private final boolean keepsPositionFiles;
  private final boolean keepsVectors;
  private final Set<Long> rewritten = new HashSet<>();
  private final Set<Long> replacedDeletes = new HashSet<>();
  private final List<ContentFile<?>> written = new ArrayList<>();

  PublishedFiles(
      TableView table, TablePolicy policy, SnapshotIndex source, List<TaskResult> results) {
    this.keepsVectors = !policy.publishesByRewriting();
    this.keepsPositionFiles = keepsVectors && !table.isV3();
    Set<Long> changed = new HashSet<>();
    Set<String> kept = new HashSet<>();
    for (TaskResult result : results) {
      Candidate candidate = result.candidate();
      List<String> inputs = new ArrayList<>(result.task().group().files());
      inputs.removeAll(candidate.unchanged());
      changed.addAll(IndexedFile.hashes(inputs));
      if (result.task().kind() == TaskKind.REWRITE) {
        rewritten.addAll(IndexedFile.hashes(inputs));
      }
      kept.addAll(candidate.kept());
      written.addAll(candidate.data());
      written.addAll(candidate.deletes());
    }
    for (DeleteFile own :
        source.load(file -> file.isFileScoped() && changed.contains(file.dataFile())).deletes()) {
      if (!kept.contains(own.location())) {
        replacedDeletes.add(IndexedFile.fingerprint(own));
      }
    }
  }

  /** Whether it has this entry of the source, with the same sequence numbers and row ids. */
  boolean shares(IndexedFile file) {
    return switch (file.kind()) {
      case DATA -> !rewritten.contains(file.dataFile());
      case VECTOR -> keepsVectors && !replacedDeletes.contains(file.fingerprint());
      case FILE_POSITIONS -> keepsPositionFiles && !replacedDeletes.contains(file.fingerprint());
      case PARTITION_POSITIONS -> keepsPositionFiles;
      case PARTITION_EQUALITIES, GLOBAL_EQUALITIES -> false;
    };
  }

  /** Those that the plan wrote. */
  List<ContentFile<?>> written() {
    return written;
  }
}
