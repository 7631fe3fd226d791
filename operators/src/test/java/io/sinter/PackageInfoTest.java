package io.sinter;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Holds the sources of both modules to what their {@code package-info.java} files say. */
class PackageInfoTest {
  private static final String INFO = "package-info.java";
  private static final Pattern PACKAGE = Pattern.compile("(?m)^package io\\.sinter\\.?(.*);");
  private static final Pattern USE = Pattern.compile("\\bio\\.sinter\\.([a-z.]+)\\.[A-Z]\\w+[;.(]");
  private static final Pattern MAY_USE = Pattern.compile("(?s)<p>May use(.*)");
  private static final Pattern NAME = Pattern.compile("\\{@code[\\s*]+([a-z.]+)}");

  /** The text of each file by its name, for each package by its name below {@code io.sinter}. */
  private static final Map<String, Map<String, String>> SOURCES = new TreeMap<>();

  @BeforeAll
  static void readSources() throws IOException {
    for (String module : List.of("operators", "flink-job")) {
      try (Stream<Path> files =
          Files.walk(Path.of(System.getProperty("sinter.root"), module, "src", "main"))) {
        for (Path file : files.filter(each -> each.toString().endsWith(".java")).toList()) {
          String text = Files.readString(file);
          SOURCES
              .computeIfAbsent(all(PACKAGE, text).get(0), name -> new TreeMap<>())
              .merge(file.getFileName().toString(), text, String::concat);
        }
      }
    }
  }

  private static List<String> all(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static Set<String> usedBy(String name) {
    Set<String> used = new TreeSet<>(all(USE, String.join("", SOURCES.get(name).values())));
    used.remove(name);
    return used;
  }

  @Test
  void eachStageIsAPackage() {
    assertThat(SOURCES).containsKeys("watch", "plan", "rewrite", "commit");
  }

  @Test
  void noPackageHasMoreThanTwentyClasses() {
    SOURCES.forEach(
        (name, files) ->
            assertThat(files.keySet())
                .as(name)
                .filteredOn(file -> !file.equals(INFO))
                .hasSizeLessThanOrEqualTo(20));
  }

  @Test
  void eachPackageUsesOnlyWhatItSaysItMay() {
    SOURCES.forEach(
        (name, files) -> {
          assertThat(files.keySet()).as(name).contains(INFO);
          assertThat(files.get(INFO)).as(name).containsPattern(MAY_USE);
          List<String> allowed = all(NAME, all(MAY_USE, files.get(INFO)).get(0));
          assertThat(usedBy(name))
              .as("what %s uses beyond its %s", name, INFO)
              .filteredOn(used -> allowed.stream().noneMatch(each -> isWithin(used, each)))
              .isEmpty();
        });
  }

  private static boolean isWithin(String name, String outer) {
    return (name + ".").startsWith(outer + ".");
  }

  @Test
  void noPackageDependsOnItself() {
    for (String name : SOURCES.keySet()) {
      Set<String> reached = new TreeSet<>();
      Deque<String> next = new ArrayDeque<>(usedBy(name));
      while (!next.isEmpty()) {
        String used = next.pop();
        if (reached.add(used)) {
          next.addAll(usedBy(used));
        }
      }
      assertThat(reached).as("what %s depends on", name).doesNotContain(name);
    }
  }
}
