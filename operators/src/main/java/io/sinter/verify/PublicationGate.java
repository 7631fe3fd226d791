package io.sinter.verify;

import static io.sinter.verify.Gate.require;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.options.TablePolicy;
import io.sinter.snapshot.FingerprintSet;
import io.sinter.snapshot.IndexedFile;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import io.sinter.snapshot.SnapshotIndex;
import io.sinter.task.Candidate;
import io.sinter.task.TaskKind;
import io.sinter.task.TaskResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a publication, as read back, has the rows of its source. An entry that both list
 * alike means the same in both. Each other one must be explained by a candidate that passed the
 * {@link Gate}, or be a delete that applies to no file that is left unexplained.
 */
@Internal
public final class PublicationGate {
  private final SnapshotIndex source;
  private final Set<String> rewritten = new HashSet<>();
  private final Set<String> changed = new HashSet<>();
  private final Set<String> resolved = new HashSet<>();
  private final Set<String> kept = new HashSet<>();
  private final Map<String, ContentFile<?>> outputs = new HashMap<>();

  private PublicationGate(SnapshotIndex source, List<TaskResult> results) {
    this.source = source;
    for (TaskResult result : results) {
      Candidate candidate = result.candidate();
      List<String> inputs = result.task().group().files();
      require(result.task().kind() != TaskKind.MERGE, "a task did not resolve equality deletes");
      resolved.addAll(inputs);
      inputs.stream().filter(file -> !candidate.unchanged().contains(file)).forEach(changed::add);
      if (result.task().kind() == TaskKind.REWRITE) {
        rewritten.addAll(inputs);
      }
      kept.addAll(candidate.kept());
      candidate.data().forEach(file -> outputs.put(file.location(), file));
      candidate.deletes().forEach(file -> outputs.put(file.location(), file));
    }
  }

  /**
   * Passes the publication, and returns a hash of its entries.
   *
   * @param results verified against this very snapshot of the source
   */
  public static long check(
      TableView table,
      TablePolicy policy,
      SnapshotIndex source,
      SnapshotIndex published,
      List<TaskResult> results) {
    PublicationGate gate = new PublicationGate(source, results);
    FingerprintSet inSource = FingerprintSet.of(source.files());
    FingerprintSet inPublication = FingerprintSet.of(published.files());
    ManifestCache.Entries left = source.load(file -> !inPublication.has(file));
    ManifestCache.Entries fresh = published.load(file -> !inSource.has(file));
    require(
        inSource.size() - count(left) == inPublication.size() - count(fresh),
        "the publication lists a file twice");
    checkKinds(table, policy, published);
    gate.checkFresh(fresh);
    gate.checkLeftData(left.data());
    gate.checkLeftOwnDeletes(left.deletes());
    gate.checkLeftSharedDeletes(inPublication);
    return published.files().mapToLong(IndexedFile::fingerprint).sum();
  }

  private static int count(ManifestCache.Entries entries) {
    return entries.data().size() + entries.deletes().size();
  }

  private static void checkKinds(TableView table, TablePolicy policy, SnapshotIndex published) {
    Set<Long> withVector = new HashSet<>();
    published.forEachDelete(
        file -> {
          boolean allowed =
              switch (file.kind()) {
                case VECTOR -> withVector.add(file.dataFile());
                case FILE_POSITIONS, PARTITION_POSITIONS -> !table.isV3();
                case DATA, PARTITION_EQUALITIES, GLOBAL_EQUALITIES -> false;
              };
          require(
              allowed && !policy.publishesByRewriting(),
              "the publication has a delete file that it may not have");
        });
  }

  /** They must be the candidates' files, and a delete must be new enough to apply. */
  private void checkFresh(ManifestCache.Entries fresh) {
    long newest =
        source.files().filter(IndexedFile::isData).mapToLong(IndexedFile::sequence).max().orElse(0);
    Map<String, ContentFile<?>> missing = new HashMap<>(outputs);
    Stream.<ContentFile<?>>concat(fresh.data().stream(), fresh.deletes().stream())
        .forEach(
            file -> {
              ContentFile<?> verified = missing.remove(file.location());
              require(
                  verified != null
                      && describe(verified).equals(describe(file))
                      && DeleteScope.sequence(file) >= newest,
                  "the publication lists " + file.location() + " otherwise than it was verified");
            });
    require(missing.isEmpty(), "the publication lacks a file that a task wrote");
  }

  private static List<@Nullable Object> describe(ContentFile<?> file) {
    List<@Nullable Object> facts = new ArrayList<>();
    facts.addAll(
        List.of(file.content(), file.recordCount(), file.fileSizeInBytes(), Partition.of(file)));
    if (file instanceof DeleteFile delete) {
      facts.add(ContentFileUtil.referencedDataFileLocation(delete));
      facts.add(delete.contentOffset());
      facts.add(delete.contentSizeInBytes());
    }
    return facts;
  }

  private void checkLeftData(List<DataFile> left) {
    require(
        left.stream().map(DataFile::location).collect(Collectors.toSet()).equals(rewritten),
        "the publication lacks other data files than were rewritten");
  }

  /** One that no task replaced may go only if no reader applies it. */
  private void checkLeftOwnDeletes(List<DeleteFile> left) {
    Map<Long, List<DeleteFile>> doubtful = new HashMap<>();
    for (DeleteFile delete : left) {
      String target = ContentFileUtil.referencedDataFileLocation(delete);
      if (target != null && (!changed.contains(target) || kept.contains(delete.location()))) {
        doubtful.computeIfAbsent(IndexedFile.hash(target), key -> new ArrayList<>()).add(delete);
      }
    }
    Set<Long> withVector = withVector();
    source.forEachData(
        data -> {
          for (DeleteFile delete : doubtful.getOrDefault(data.dataFile(), List.of())) {
            boolean hidden =
                delete.format() != FileFormat.PUFFIN && withVector.contains(data.dataFile());
            require(
                hidden || DeleteScope.sequence(delete) < data.sequence(),
                "the publication lacks " + delete.location() + ", so its rows would come back");
          }
        });
  }

  /** Every data file under one of them must have been a task's input. */
  private void checkLeftSharedDeletes(FingerprintSet inPublication) {
    Map<Partition, Long> equalities = new HashMap<>();
    Map<Partition, Long> positions = new HashMap<>();
    long[] global = {Long.MIN_VALUE};
    source.forEachDelete(
        file -> {
          if (file.kind() == IndexedFile.Kind.GLOBAL_EQUALITIES) {
            global[0] = Math.max(global[0], file.sequence());
          } else if (file.kind() == IndexedFile.Kind.PARTITION_EQUALITIES) {
            equalities.merge(file.partition(), file.sequence(), Math::max);
          } else if (!file.isFileScoped() && !inPublication.has(file)) {
            positions.merge(file.partition(), file.sequence(), Math::max);
          }
        });
    Set<Long> inputs = IndexedFile.hashes(resolved);
    Set<Long> withVector = withVector();
    source.forEachData(
        data -> {
          long sequence = data.sequence();
          boolean under =
              sequence < global[0]
                  || sequence < equalities.getOrDefault(data.partition(), Long.MIN_VALUE)
                  || (sequence <= positions.getOrDefault(data.partition(), Long.MIN_VALUE)
                      && !withVector.contains(data.dataFile()));
          require(
              !under || inputs.contains(data.dataFile()),
              "the publication lacks a delete that no task resolved, so its rows would come back");
        });
  }

  private Set<Long> withVector() {
    return source
        .files()
        .filter(file -> file.kind() == IndexedFile.Kind.VECTOR)
        .map(IndexedFile::dataFile)
        .collect(Collectors.toSet());
  }
}
