package io.sinter.cluster;

import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.sinter.cluster.Processes.Child;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A Flink installation, set up as the image is. It does what Flink's start scripts do. */
final class FlinkHome {
  private static final String LOG_SETTINGS =
      """
      rootLogger.level = info
      rootLogger.appenderRef.out.ref = out
      appender.out.type = Console
      appender.out.name = out
      appender.out.layout.type = PatternLayout
      appender.out.layout.pattern = %d %p %c{1} %m%n
      """;

  private final Processes processes;
  private final Path home;
  private final Map<String, String> settings;

  FlinkHome(Processes processes, Path home, Map<String, String> settings) throws IOException {
    this.processes = processes;
    this.home = home;
    this.settings = settings;
    Files.createDirectories(home.resolve("tmp"));
    Files.writeString(Files.createDirectories(conf()).resolve("log4j.properties"), LOG_SETTINGS);
    new YAMLMapper().writeValue(conf().resolve("config.yaml").toFile(), settings);
    for (Path lib :
        List.of(
            Places.FLINK.resolve("lib"),
            Places.DIST.resolve("lib"),
            Places.DIST.resolve("opt/delta"))) {
      for (Path jar : Places.jars(lib, "")) {
        add("lib", jar);
      }
    }
    Files.createSymbolicLink(home.resolve("lib/s3-iceberg-aws-bundle.jar"), Places.awsBundle());
    add("plugins", Places.FLINK.resolve("plugins/metrics-prometheus"));
  }

  Path directory() {
    return home;
  }

  Path conf() {
    return home.resolve("conf");
  }

  void add(String directory, Path file) throws IOException {
    Files.createSymbolicLink(
        Files.createDirectories(home.resolve(directory)).resolve(file.getFileName()), file);
  }

  /** Runs a main class of Flink's, with {@code lib/} on its class path. */
  Child start(String name, Map<String, String> environment, List<String> jvm, List<?> main)
      throws IOException {
    List<Object> command = Processes.java();
    command.addAll(List.of(settings.get("env.java.opts.all").split("\\s+")));
    command.addAll(jvm);
    command.addAll(LoopbackHttpServers.JVM_OPTIONS);
    command.add("-Djava.io.tmpdir=" + temporary());
    command.add("-Dlog4j.configurationFile=" + conf().resolve("log4j.properties").toUri());
    List<Path> jars = new ArrayList<>(Places.jars(home.resolve("lib"), ""));
    jars.add(Places.OWN_JAR); // For LoopbackHttpServers.
    command.add("-cp");
    command.add(jars.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    command.addAll(main);
    Map<String, String> variables = new HashMap<>(environment);
    variables.put("FLINK_HOME", home.toString());
    variables.put("FLINK_CONF_DIR", conf().toString());
    variables.put("FLINK_LIB_DIR", home.resolve("lib").toString());
    variables.put("FLINK_OPT_DIR", Places.FLINK.resolve("opt").toString());
    variables.put("FLINK_PLUGINS_DIR", home.resolve("plugins").toString());
    return processes.start(name, variables, command);
  }

  Path temporary() {
    return home.resolve("tmp");
  }
}
