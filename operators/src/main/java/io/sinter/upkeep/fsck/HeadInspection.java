package io.sinter.upkeep.fsck;

import io.sinter.format.check.FileFinding;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/**
 * One look at the head of main.
 *
 * @param data every live entry, those listed twice too
 */
record HeadInspection(List<DataFile> data, List<DeleteFile> deletes, List<FileFinding> findings) {
  /** The entries that share a key with another, by that key. */
  static <F> Map<String, List<F>> repeats(Stream<F> files, Function<F, String> key) {
    Map<String, List<F>> groups =
        files.collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    groups.values().removeIf(group -> group.size() == 1);
    return groups;
  }
}
