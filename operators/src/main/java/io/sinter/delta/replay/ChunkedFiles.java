package io.sinter.delta.replay;

import io.sinter.delta.log.FileAction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The live files of the newest version so far. */
final class ChunkedFiles {
  private final Map<FileAction.Key, FileChunk> homes = new HashMap<>();
  private List<FileChunk> chunks = List.of();
  private int vectors;

  List<FileChunk> chunks() {
    return chunks;
  }

  int files() {
    return homes.size();
  }

  int vectors() {
    return vectors;
  }

  /** Applies one commit. To add a logical file again replaces its action. */
  void apply(long version, List<FileAction> adds, Set<FileAction.Key> removes) {
    Set<FileAction.Key> leaving = new HashSet<>(removes);
    adds.forEach(add -> leaving.add(add.key()));
    Set<FileChunk> touched =
        leaving.stream().map(homes::remove).filter(Objects::nonNull).collect(Collectors.toSet());
    Map<String, Long> addedAt = new HashMap<>();
    List<FileChunk> next = new ArrayList<>();
    for (FileChunk chunk : chunks) {
      append(next, touched.contains(chunk) ? without(chunk, leaving, addedAt) : chunk);
    }
    for (int from = 0; from < adds.size(); from += FileChunk.MAX_FILES) {
      append(
          next,
          create(
              adds.subList(from, Math.min(adds.size(), from + FileChunk.MAX_FILES)).stream()
                  .map(
                      add ->
                          new LiveFile(
                              add, addedAt.getOrDefault(add.key().path(), version), version))
                  .toList()));
    }
    vectors += (int) adds.stream().filter(FileAction::hasVector).count();
    chunks = next.equals(chunks) ? chunks : List.copyOf(next);
  }

  private FileChunk without(
      FileChunk chunk, Set<FileAction.Key> leaving, Map<String, Long> addedAt) {
    List<LiveFile> staying = new ArrayList<>();
    for (LiveFile file : chunk.files()) {
      if (leaving.contains(file.add().key())) {
        addedAt.put(file.add().key().path(), file.addedAt());
        vectors -= file.add().hasVector() ? 1 : 0;
      } else {
        staying.add(file);
      }
    }
    return create(staying);
  }

  /** A chunk joins a neighbour that is no larger, so they stay few and each file moves seldom. */
  private void append(List<FileChunk> all, FileChunk chunk) {
    int size = chunk.files().size();
    List<LiveFile> last = all.isEmpty() ? List.of() : all.get(all.size() - 1).files();
    if (!last.isEmpty() && last.size() <= size && last.size() + size <= FileChunk.MAX_FILES) {
      all.remove(all.size() - 1);
      append(all, create(Stream.concat(last.stream(), chunk.files().stream()).toList()));
    } else if (size > 0) {
      all.add(chunk);
    }
  }

  private FileChunk create(List<LiveFile> files) {
    FileChunk chunk = new FileChunk(files);
    files.forEach(file -> homes.put(file.add().key(), chunk));
    return chunk;
  }
}
