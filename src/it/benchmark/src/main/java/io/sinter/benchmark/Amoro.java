package io.sinter.benchmark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** The built checkout of Amoro that AMORO_HOME names, and the driver that runs on its jars. */
final class Amoro {
  private static final String HOME = System.getenv().getOrDefault("AMORO_HOME", "");
  private static final Path TARGET = Path.of(HOME, "amoro-format-iceberg/target").toAbsolutePath();

  private Amoro() {}

  static boolean isNamed() {
    return !HOME.isEmpty();
  }

  static void compileDriver(Settings settings) throws IOException {
    String[] arguments = {
      "-proc:none",
      "-cp",
      jars(),
      "-d",
      Files.createDirectories(classes(settings)).toString(),
      Settings.ROOT.resolve("src/it/benchmark/amoro/AmoroRewrite.java").toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, System.err, null, arguments) != 0) {
      throw new RunFailure(
          "Cannot compile the driver against %s. It is written for 96a4d781aac6", HOME);
    }
  }

  static List<String> command(Settings settings) throws IOException {
    return Settings.jvm(
        settings.peerHeap,
        classes(settings) + File.pathSeparator + jars(),
        "io.sinter.benchmark.AmoroRewrite");
  }

  private static Path classes(Settings settings) {
    return settings.work().resolve("amoro-driver");
  }

  private static String jars() throws IOException {
    Path dependencies = TARGET.resolve("dependency");
    if (!Files.isDirectory(dependencies)) {
      throw new RunFailure(
          "Cannot run Amoro: AMORO_HOME must name a built checkout, with a jar in %s and its dependencies in %s",
          TARGET, dependencies);
    }
    try (Stream<Path> own = Files.list(TARGET);
        Stream<Path> others = Files.list(dependencies)) {
      return Stream.concat(own, others.sorted())
          .map(Path::toString)
          .filter(file -> file.endsWith(".jar") && !file.endsWith("-tests.jar"))
          .collect(Collectors.joining(File.pathSeparator));
    }
  }
}
