package io.sinter.benchmark;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A process measured by GNU time, with its output in the work directory's logs. */
final class Child implements AutoCloseable {
  /** What a process printed and cost. */
  record Exit(String stdout, double seconds, double cpuSeconds, long peakBytes) {
    JsonNode json() throws IOException {
      return Json.MAPPER.readTree(stdout);
    }
  }

  private final Process process;
  private final String logs;
  private final int timeoutMinutes;
  private final Thread stopOnExit = new Thread(this::stop);

  private Child(Process process, String logs, int timeoutMinutes) {
    this.process = process;
    this.logs = logs;
    this.timeoutMinutes = timeoutMinutes;
    Runtime.getRuntime().addShutdownHook(stopOnExit);
  }

  static Child start(
      Settings settings, String name, List<String> command, Map<String, String> environment)
      throws IOException {
    Path directory = Files.createDirectories(settings.work().resolve("logs"));
    String logs = directory.resolve(name + "-" + settings.scaleName()).toString();
    List<String> timed =
        new ArrayList<>(List.of("/usr/bin/time", "-f", "%e %U %S %M", "-o", logs + ".time"));
    timed.addAll(command);
    ProcessBuilder builder =
        new ProcessBuilder(timed)
            .directory(directory.toFile())
            .redirectOutput(new File(logs + ".out"))
            .redirectError(new File(logs + ".err"));
    builder.environment().putAll(environment);
    return new Child(builder.start(), logs, settings.timeoutMinutes);
  }

  /** Waits for at most this long, and says whether the process still runs. */
  boolean runsAfter(Duration wait) {
    try {
      return !process.waitFor(wait.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RunFailure("Interrupted while waiting for %s", logs);
    }
  }

  /** The CPU time so far. */
  double cpuSeconds() {
    return process
            .descendants()
            .flatMap(each -> each.info().totalCpuDuration().stream())
            .mapToLong(Duration::toMillis)
            .sum()
        / 1e3;
  }

  /** What its system calls have read so far, from any file or socket. 0 except on Linux. */
  long bytesRead() throws IOException {
    long bytes = 0;
    for (ProcessHandle each : process.children().toList()) {
      Path counters = Path.of("/proc/" + each.pid() + "/io");
      if (Files.isReadable(counters)) {
        bytes += Long.parseLong(Files.readAllLines(counters).get(0).replace("rchar: ", ""));
      }
    }
    return bytes;
  }

  Exit await() throws IOException {
    try (this) {
      if (runsAfter(Duration.ofMinutes(timeoutMinutes))) {
        throw new RunFailure("No exit in %d minutes. See %s", timeoutMinutes, log());
      }
    }
    if (process.exitValue() != 0) {
      throw new RunFailure("Exit %d. See %s", process.exitValue(), log());
    }
    return usage();
  }

  String log() {
    return logs + ".err";
  }

  /** Only for a process that has ended, in whatever way. */
  Exit usage() throws IOException {
    List<String> lines = Files.readAllLines(Path.of(logs + ".time"));
    String[] usage = lines.get(lines.size() - 1).split(" ");
    return new Exit(
        Files.readString(Path.of(logs + ".out")),
        Double.parseDouble(usage[0]),
        Double.parseDouble(usage[1]) + Double.parseDouble(usage[2]),
        Long.parseLong(usage[3]) * 1024);
  }

  @Override
  public void close() {
    stop();
    Runtime.getRuntime().removeShutdownHook(stopOnExit);
  }

  /** GNU time passes no signal on, so its descendants are signalled. */
  private void stop() {
    process.descendants().forEach(ProcessHandle::destroy);
    if (runsAfter(Duration.ofSeconds(30))) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
    }
  }
}
