package io.sinter.upkeep.fsck;

import io.sinter.format.check.FileFinding;
import io.sinter.upkeep.files.Fingerprints;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFile;

/**
 * One look at the head of main.
 *
 * @param files how many live entries it has, those listed twice too
 * @param manifests those that could be read
 * @param suspects the paths of the files whose entries may contradict others
 */
record HeadInspection(
    int files, List<ManifestFile> manifests, Fingerprints suspects, List<FileFinding> findings) {
  /** The entries that share a key with another, by that key. */
  static <F> Map<String, List<F>> repeats(Stream<F> files, Function<F, String> key) {
    Map<String, List<F>> groups =
        files.collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
    groups.values().removeIf(group -> group.size() == 1);
    return groups;
  }
}
