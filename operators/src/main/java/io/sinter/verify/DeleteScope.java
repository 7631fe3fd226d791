package io.sinter.verify;

import io.sinter.catalog.TableView;
import io.sinter.snapshot.ManifestCache;
import io.sinter.snapshot.Partition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * The specification's rules for which deletes apply to some data files of one partition. They are
 * written out a second time on purpose: the gate must not share a mistake with the resolver.
 */
final class DeleteScope {
  private final List<DataFile> inputs = new ArrayList<>();
  private final List<DeleteFile> positional = new ArrayList<>();
  private final List<DeleteFile> equality = new ArrayList<>();
  private final Set<String> withVector = new HashSet<>();

  DeleteScope(TableView table, ManifestCache.Entries snapshot, List<String> locations) {
    Set<String> wanted = new HashSet<>(locations);
    Map<String, DataFile> found = new HashMap<>();
    for (DataFile file : snapshot.data()) {
      if (wanted.contains(file.location())) {
        found.put(file.location(), file);
      }
    }
    Gate.require(found.size() == locations.size(), "its inputs are not live, or one is repeated");
    locations.forEach(location -> inputs.add(found.get(location)));
    Partition partition = Partition.of(inputs.get(0));
    Gate.require(
        inputs.stream().map(Partition::of).allMatch(partition::equals),
        "its inputs span partitions");
    long oldest = inputs.stream().mapToLong(DeleteScope::sequence).min().orElseThrow();
    for (DeleteFile delete : snapshot.deletes()) {
      String target = ContentFileUtil.referencedDataFileLocation(delete);
      if (delete.content() == FileContent.EQUALITY_DELETES) {
        if (sequence(delete) > oldest
            && (table.spec(delete).isUnpartitioned() || Partition.of(delete).equals(partition))) {
          equality.add(delete);
        }
      } else if (target == null
          ? Partition.of(delete).equals(partition)
          : wanted.contains(target)) {
        addPositional(delete, oldest);
      }
    }
  }

  private void addPositional(DeleteFile delete, long oldestInput) {
    if (sequence(delete) >= oldestInput) {
      positional.add(delete);
    }
    if (delete.format() == FileFormat.PUFFIN) {
      withVector.add(delete.referencedDataFile());
    }
  }

  static long sequence(ContentFile<?> file) {
    return Objects.requireNonNullElse(file.dataSequenceNumber(), 0L);
  }

  /** As the manifests describe them, in the task's order. */
  List<DataFile> inputs() {
    return inputs;
  }

  /** The position deletes and vectors that may apply to one of the inputs. */
  List<DeleteFile> positional() {
    return positional;
  }

  /** The equality deletes that apply to the inputs that are older than they. */
  List<DeleteFile> equality() {
    return equality;
  }

  /** Whether the positions that one of {@link #positional} lists for an input count. */
  boolean applies(DeleteFile delete, DataFile input) {
    String target = ContentFileUtil.referencedDataFileLocation(delete);
    return sequence(input) <= sequence(delete)
        && (target == null || target.equals(input.location()))
        && (delete.format() == FileFormat.PUFFIN || !withVector.contains(input.location()));
  }
}
