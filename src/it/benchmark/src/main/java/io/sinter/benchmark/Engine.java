package io.sinter.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** What compacts a table. Each runs in a JVM of its own and prints JSON that has "seconds". */
enum Engine {
  SINTER,
  /** Another checkout of Sinter. */
  BASELINE,
  SPARK,
  FLINK,
  AMORO;

  boolean isSinter() {
    return this == SINTER || this == BASELINE;
  }

  /** Starts one pass over the table, with Hadoop settings for the engine's file system. */
  Child start(Case work, Path table, Map<String, String> hadoop, Settings settings)
      throws IOException {
    if (isSinter()) {
      return startSinter(work, table, hadoop, settings);
    }
    List<String> command =
        switch (this) {
          case SPARK -> settings.java("spark", settings.peerHeap, "io.sinter.spark.Rewrite");
          case AMORO -> Amoro.command(settings);
          default -> settings.java("benchmark", settings.peerHeap, FlinkRewrite.class.getName());
        };
    command.addAll(List.of(table.toString(), Integer.toString(settings.slots)));
    if (this == SPARK) {
      String data = work.orderBy().isEmpty() ? "data" : "by:" + String.join(",", work.orderBy());
      command.add(work == Case.POSDEL_MERGE ? "deletes" : data);
    }
    hadoop.forEach((key, value) -> command.add(key + "=" + value));
    return Child.start(settings, work + "-" + this, command, Map.of());
  }

  private Child startSinter(Case work, Path table, Map<String, String> hadoop, Settings settings)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(settings.launcher(this).toString(), work.command(), table.toString()));
    if (!work.isContinuous()) {
      command.add("--json");
    }
    if (!work.orderBy().isEmpty()) {
      command.add(
          work.orderBy().size() == 1
              ? "--sort"
              : "--zorder-by=" + String.join(",", work.orderBy()));
    }
    if (work != Case.PLAN) {
      command.addAll(List.of("--parallelism", Integer.toString(settings.slots)));
    }
    Stream.concat(work.options().stream(), settings.options.stream())
        .forEach(option -> command.addAll(List.of("--set", option)));
    hadoop.forEach(
        (key, value) -> command.addAll(List.of("--catalog", "hadoop." + key + "=" + value)));
    Map<String, String> environment = new HashMap<>();
    environment.put(
        "SINTER_JAVA_OPTS",
        String.join(
            " ",
            "-Xmx" + heap(work, settings),
            settings.jvmDefaults ? "-XX:TieredStopAtLevel=4 -XX:+UseG1GC" : "",
            System.getenv().getOrDefault("SINTER_JAVA_OPTS", "")));
    if (!hadoop.isEmpty()) {
      environment.put("SINTER_CLASSPATH", Settings.classes("benchmark").toString());
    }
    return Child.start(settings, work + "-" + this, command, environment);
  }

  String heap(Case work, Settings settings) {
    if (!isSinter()) {
      return settings.peerHeap;
    }
    return Objects.requireNonNullElse(settings.heap, work == Case.WIDE_KEYS ? "512m" : "1g");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
