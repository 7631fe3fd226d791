package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Starts programs with their output in one directory of logs, and ends them all. */
final class Processes implements AutoCloseable {
  private final Path logs;
  private int started;

  /** A program, and the file that has both of its output streams. */
  record Child(Process process, Path log) {
    String output() throws IOException {
      return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    }

    /** As {@code kill -9} does. */
    void kill() throws InterruptedException {
      process.destroyForcibly().waitFor();
    }

    /** Its output, once it has ended with this exit code. */
    String expect(int code) throws IOException, InterruptedException {
      assertThat(process.waitFor(Waiting.LIMIT.toSeconds(), TimeUnit.SECONDS))
          .withFailMessage("%s has not ended", log)
          .isTrue();
      assertThat(process.exitValue()).as("the exit code of %s", log).isEqualTo(code);
      return output();
    }
  }

  Processes(Path logs) throws IOException {
    this.logs = Files.createDirectories(logs);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  Path logs() {
    return logs;
  }

  Child start(String name, Map<String, String> environment, List<?> command) throws IOException {
    Path log = logs.resolve("%02d-%s.log".formatted(++started, name));
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(String::valueOf).toList())
            .directory(logs.getParent().toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    // The user's own cloud settings have no business here.
    builder.environment().keySet().removeIf(key -> key.matches("(AWS|CATALOG|FLINK|HADOOP)_.*"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    builder.environment().putAll(environment);
    Process process = builder.start();
    process.getOutputStream().close();
    return new Child(process, log);
  }

  /** The start of a Java command. A dozen JVMs share the machine, so each is kept light. */
  static List<Object> java() {
    return new ArrayList<>(
        List.of(
            jdkTool("java"),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=200m"));
  }

  static Path jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name);
  }

  @Override
  public void close() {
    List<ProcessHandle> all = ProcessHandle.current().descendants().toList();
    // PostgreSQL frees its shared memory only if it is asked to stop.
    all.forEach(
        each -> {
          if (each.info().command().orElse("").endsWith("postgres")) {
            each.destroy();
          } else {
            each.destroyForcibly();
          }
        });
    all.forEach(each -> each.onExit().completeOnTimeout(each, 10, TimeUnit.SECONDS).join());
    all.forEach(ProcessHandle::destroyForcibly);
  }
}
