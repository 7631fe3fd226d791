package io.sinter.simulation;

import io.sinter.guarantees.FirstFailure;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Removes each guard of the commit in turn, and checks that a seed and a scenario notice. A guard
 * is a line that ends in a comment with its name.
 */
public final class Guards {
  private static final Pattern GUARD = Pattern.compile(".*// guard: (\\S+)");
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private record Guard(String name, Path file, int line) {}

  private Guards() {}

  /** Takes the source directory, a scratch directory, the most duels, and any guards' names. */
  public static void main(String[] arguments) throws Exception {
    long seeds = Long.parseLong(arguments[2]);
    List<String> wanted = List.of(arguments).subList(3, arguments.length);
    List<Guard> guards = find(Path.of(arguments[0]));
    guards.removeIf(guard -> !wanted.isEmpty() && !wanted.contains(guard.name()));
    if (guards.size() < Math.max(1, wanted.size())) {
      throw new IllegalArgumentException("Cannot find each of the guards " + wanted);
    }
    boolean allNoticed = true;
    for (Guard guard : guards) {
      try (URLClassLoader mutant = new Mutant(compileWithout(guard, Path.of(arguments[1])))) {
        Thread.currentThread().setContextClassLoader(mutant);
        Object seed =
            mutant
                .loadClass(Seeds.class.getName())
                .getMethod("firstFailure", long.class)
                .invoke(null, seeds);
        Object test =
            mutant
                .loadClass(FirstFailure.class.getName())
                .getMethod("find", String.class)
                .invoke(null, guard.name());
        System.out.printf(
            "%s%n  %.160s%n  %s%n",
            guard.name(),
            seed == null ? "NOT NOTICED in " + seeds + " duels" : seed,
            test == null ? "NOT NOTICED by a scenario" : "Scenario failed: " + test);
        allNoticed &= seed != null && test != null;
      }
    }
    if (!allNoticed) {
      throw new AssertionError("The removal of a guard went unnoticed");
    }
  }

  private static List<Guard> find(Path sources) throws IOException {
    List<Guard> guards = new ArrayList<>();
    try (Stream<Path> files = Files.list(sources)) {
      for (Path file : files.sorted().toList()) {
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

  private static Path compileWithout(Guard guard, Path scratch) throws IOException {
    Path directory = Files.createDirectories(scratch.resolve(guard.name()));
    List<String> lines = new ArrayList<>(Files.readAllLines(guard.file()));
    lines.remove(guard.line());
    Path source = Files.write(directory.resolve(guard.file().getFileName()), lines);
    String[] options = {
      "-proc:none", "-cp", CLASS_PATH, "-d", directory.toString(), source.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) {
      throw new IllegalStateException("Cannot compile without guard " + guard.name());
    }
    return directory;
  }

  /** Sinter and its tests afresh, with the changed class first. The libraries stay warm. */
  private static final class Mutant extends URLClassLoader {
    Mutant(Path changed) throws IOException {
      super(new URL[] {changed.toUri().toURL()}, Guards.class.getClassLoader());
      for (String entry : CLASS_PATH.split(File.pathSeparator)) {
        if (Files.isDirectory(Path.of(entry))) {
          addURL(Path.of(entry).toUri().toURL());
        }
      }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (!name.startsWith("io.sinter.")) {
        return super.loadClass(name, resolve);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded == null ? findClass(name) : loaded;
      }
    }
  }
}
