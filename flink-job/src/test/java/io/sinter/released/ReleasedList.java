package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * A file that lists what has been released of one kind: one entry a line, sorted. It only grows.
 */
record ReleasedList(Path file) {
  static final Path DIRECTORY =
      Path.of(System.getProperty("sinter.root"), "flink-job/src/test/resources/released");

  static ReleasedList named(String name) {
    return new ReleasedList(DIRECTORY.resolve(name));
  }

  SortedSet<String> entries() throws IOException {
    return new TreeSet<>(Files.exists(file) ? Files.readAllLines(file) : List.of());
  }

  /** Fails unless the product has exactly the listed entries. */
  void check(Collection<String> product) throws IOException {
    if ("write".equals(System.getProperty("sinter.released"))) {
      add(product);
    }
    SortedSet<String> listed = entries();
    String message =
        describe(
                "This is a BREAK: %s lists these as released, and they are gone or changed."
                    + " Bring them back; do not edit the list.",
                without(listed, product))
            + describe(
                "These are new, and released for good once on main. If that is meant, add them"
                    + " to %s with -Dsinter.released=write.",
                without(product, listed));
    if (!message.isEmpty()) {
      fail(message);
    }
    assertThat(listed).as("%s", file.getFileName()).isNotEmpty();
  }

  private void add(Collection<String> product) throws IOException {
    SortedSet<String> all = entries();
    all.addAll(product);
    Files.writeString(file, String.join("\n", all) + "\n");
  }

  private String describe(String heading, List<String> entries) {
    return entries.isEmpty()
        ? ""
        : "\n" + heading.formatted(file.getFileName()) + "\n  " + String.join("\n  ", entries);
  }

  private static List<String> without(Collection<String> some, Collection<String> others) {
    return some.stream().filter(entry -> !others.contains(entry)).distinct().sorted().toList();
  }
}
