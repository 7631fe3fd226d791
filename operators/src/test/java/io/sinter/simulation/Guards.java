package io.sinter.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.guarantees.GuardTestRunner;
import io.sinter.testing.Mutant;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Removes each guard of the commit in turn, and checks that a scenario notices, and so does the
 * seed that the manual names. A guard is a line that ends in a comment with its name.
 */
public final class Guards {
  private static final Pattern GUARD = Pattern.compile(".*// guard: (\\S+)");

  /** Where to look for another seed, once a change has made the manual's take other steps. */
  private static final long[] SEARCHED =
      LongStream.concat(LongStream.rangeClosed(1, 40), LongStream.rangeClosed(1, 60).map(n -> -n))
          .toArray();

  private record Guard(String name, Path file, int line) {}

  private Guards() {}

  /** Takes the source directory, the manual's page, a scratch directory, and any guards' names. */
  public static void main(String[] arguments) throws Exception {
    List<Guard> guards = find(Path.of(arguments[0]));
    Map<String, OptionalLong> seeds = GuardTable.read(Path.of(arguments[1]));
    List<String> wanted = List.of(arguments).subList(3, arguments.length);
    assertThat(guards.stream().map(Guard::name))
        .as("the guards in the source, against those in " + arguments[1])
        .containsExactlyInAnyOrderElementsOf(seeds.keySet());
    assertThat(wanted).as("the guards asked for").isSubsetOf(seeds.keySet());
    List<String> faults = new ArrayList<>();
    for (Guard guard : guards) {
      if (wanted.isEmpty() || wanted.contains(guard.name())) {
        System.out.println(guard.name());
        try (URLClassLoader mutant = compileWithout(guard, Path.of(arguments[2]))) {
          check(mutant, guard.name(), seeds.get(guard.name()), faults);
        }
      }
    }
    assertThat(faults).as("what is not as " + arguments[1] + " says").isEmpty();
    System.out.println("Each removal was noticed, as " + arguments[1] + " says");
  }

  private static void check(
      ClassLoader mutant, String guard, OptionalLong seed, List<String> faults) throws Exception {
    Thread.currentThread().setContextClassLoader(mutant);
    Object test = call(mutant, GuardTestRunner.class, "find", String.class, guard);
    if (test == null) {
      faults.add("No scenario fails without " + guard);
    } else {
      System.out.println("  Scenario failed: " + test);
    }
    if (seed.isPresent()) {
      long[] only = {seed.getAsLong()};
      Object failure = call(mutant, Seeds.class, "firstFailure", long[].class, only);
      if (failure == null) {
        Object other = call(mutant, Seeds.class, "firstFailure", long[].class, SEARCHED);
        faults.add(
            "Seed %d passes without %s. Of seeds 1 to 40 and -1 to -60: %s"
                .formatted(only[0], guard, other == null ? "none fails" : other));
      } else {
        System.out.printf("  %.160s%n", failure);
        Thread.currentThread().setContextClassLoader(Guards.class.getClassLoader());
        if (Seeds.firstFailure(only) != null) {
          faults.add("Seed %d fails with %s in place too".formatted(only[0], guard));
        }
      }
    }
  }

  private static <T> Object call(
      ClassLoader mutant, Class<?> owner, String method, Class<T> type, T argument)
      throws ReflectiveOperationException {
    return mutant.loadClass(owner.getName()).getMethod(method, type).invoke(null, argument);
  }

  private static List<Guard> find(Path sources) throws IOException {
    List<Guard> guards = new ArrayList<>();
    try (Stream<Path> files = Files.walk(sources)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        List<String> lines = Files.readAllLines(file);
        for (int line = 0; line < lines.size(); line++) {
          Matcher guard = GUARD.matcher(lines.get(line));
          if (guard.matches()) {
            guards.add(new Guard(guard.group(1), file, line));
          }
        }
      }
    }
    return guards;
  }

  private static Mutant compileWithout(Guard guard, Path scratch) throws IOException {
    Path directory = Files.createDirectories(scratch.resolve(guard.name()));
    List<String> lines = new ArrayList<>(Files.readAllLines(guard.file()));
    lines.remove(guard.line());
    return Mutant.compile(directory, guard.file(), String.join("\n", lines));
  }
}
