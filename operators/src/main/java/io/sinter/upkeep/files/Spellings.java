package io.sinter.upkeep.files;

import io.sinter.io.NormalizedLocation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Picks, from the locations that it is shown, those that may be some given files, on whichever
 * store. They have the same name, and the same path once it is unescaped or its links are followed.
 */
final class Spellings {
  private record Key(String name, boolean isReal, String path) {}

  private final Set<String> names = new HashSet<>();
  private final Map<Key, List<String>> wanted = new HashMap<>();
  private final Map<String, Set<String>> found = new LinkedHashMap<>();

  Spellings(Collection<String> locations) {
    for (String location : locations) {
      names.add(name(location));
      found.put(location, new LinkedHashSet<>(2));
      for (Key key : keys(location)) {
        wanted.computeIfAbsent(key, any -> new ArrayList<>(1)).add(location);
      }
    }
  }

  static String name(String location) {
    return NormalizedLocation.unescape(location.substring(location.lastIndexOf('/') + 1));
  }

  private static List<Key> keys(String location) {
    NormalizedLocation file = NormalizedLocation.of(location);
    String name = name(location);
    return List.of(
        new Key(name, false, NormalizedLocation.unescape(file.path())),
        new Key(name, true, file.real().path()));
  }

  void offer(String location) {
    if (names.contains(name(location))) {
      for (Key key : keys(location)) {
        for (String file : wanted.getOrDefault(key, List.of())) {
          Objects.requireNonNull(found.get(file)).add(location);
        }
      }
    }
  }

  /** By each of the given files. */
  Map<String, Set<String>> found() {
    return found;
  }
}
