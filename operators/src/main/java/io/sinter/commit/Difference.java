package io.sinter.commit;

import io.sinter.table.Deletes;
import io.sinter.table.LiveFiles;
import io.sinter.table.Manifests;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.work.Outcome.FileCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;

/** What a staged snapshot really does, read back from the manifests in which it differs. */
final class Difference {
  private final List<DataFile> removedData = new ArrayList<>();
  private final List<DataFile> addedData = new ArrayList<>();
  private final List<DeleteFile> removedDeletes = new ArrayList<>();
  private final List<DeleteFile> addedDeletes = new ArrayList<>();

  Difference(Head head, Snapshot staged, Manifests manifests) {
    List<ManifestFile> before = Manifests.list(head.table(), head.snapshot());
    List<ManifestFile> after = Manifests.list(head.table(), staged);
    Manifests.Entries old = manifests.read(head.table(), without(before, after));
    Manifests.Entries fresh = manifests.read(head.table(), without(after, before));
    compare(old.data(), fresh.data(), DataFile::location, removedData, addedData);
    compare(old.deletes(), fresh.deletes(), Deletes::id, removedDeletes, addedDeletes);
  }

  private static List<ManifestFile> without(List<ManifestFile> all, List<ManifestFile> others) {
    Set<List<Object>> excluded = new HashSet<>();
    others.forEach(manifest -> excluded.add(identity(manifest)));
    return all.stream().filter(manifest -> !excluded.contains(identity(manifest))).toList();
  }

  /** A manifest's path, and what its entries inherit from the manifest list. */
  static List<Object> identity(ManifestFile manifest) {
    return List.of(
        manifest.path(), manifest.sequenceNumber(), Optional.ofNullable(manifest.firstRowId()));
  }

  private static <F extends ContentFile<F>> void compare(
      List<F> old, List<F> fresh, Function<F, String> id, List<F> removed, List<F> added) {
    Map<String, F> unmatched = new HashMap<>();
    old.forEach(file -> unmatched.put(id.apply(file), file));
    for (F file : fresh) {
      F was = unmatched.remove(id.apply(file));
      if (was == null) {
        added.add(file);
      } else {
        require(
            LiveFiles.sequence(was) == LiveFiles.sequence(file)
                && (was.firstRowId() == null
                    || Objects.equals(was.firstRowId(), file.firstRowId())),
            "renumber " + file.location());
      }
    }
    removed.addAll(unmatched.values());
  }

  /** Throws unless it does what was asked. Returns the deletes that it drops beyond that. */
  List<DeleteFile> check(Change change) {
    require(
        Change.locations(removedData).equals(Change.locations(change.removedData))
            && Change.locations(addedData).equals(Change.locations(change.addedData))
            && addedData.size() == change.addedData.size(),
        "change other data files than were asked for");
    List<DeleteFile> unasked =
        removedDeletes.stream()
            .filter(file -> !change.removedDeletes.containsKey(Deletes.id(file)))
            .toList();
    Set<String> asked = change.addedDeleteIds();
    require(
        removedDeletes.size() - unasked.size() == change.removedDeletes.size()
            && addedDeletes.size() == asked.size()
            && addedDeletes.stream().map(Deletes::id).allMatch(asked::contains),
        "change other delete files than were asked for");
    return unasked;
  }

  FileCounts counts() {
    return new FileCounts(
        removedData.size(), addedData.size(), removedDeletes.size(), addedDeletes.size());
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new SinterException(
          Code.COMMIT_REJECTED, "Refused to commit a snapshot that would " + otherwise);
    }
  }
}
