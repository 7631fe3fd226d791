package io.sinter.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.cluster.Processes.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessSpec;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.util.config.memory.ProcessMemoryUtils;

/** A JobManager and its TaskManagers, each a process. */
final class FlinkCluster {
  /** One of them, by Flink's id for it, with the port of its Prometheus reporter if it has one. */
  record Node(String id, Child child, int metricsPort) {}

  private final String name;
  private final int restPort = Loopback.freePort();
  private final Map<String, String> settings;
  private final FlinkHome home;
  private final List<Node> nodes = new ArrayList<>();

  FlinkCluster(Processes processes, Path directory, Map<String, String> given) throws IOException {
    name = directory.getFileName().toString();
    settings = new HashMap<>(given);
    for (String key :
        List.of(
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host",
            "rest.address",
            "rest.bind-address")) {
      settings.put(key, Loopback.HOST);
    }
    settings.put("rest.port", String.valueOf(restPort));
    settings.put("jobmanager.rpc.port", String.valueOf(Loopback.freePort()));
    settings.put("cluster.thread-dump.stacktrace-max-depth", "200");
    home = new FlinkHome(processes, directory, settings);
  }

  FlinkHome home() {
    return home;
  }

  Map<String, String> settings() {
    return settings;
  }

  String address() {
    return Loopback.HOST + ":" + restPort;
  }

  void startSession(Map<String, String> environment) throws IOException {
    start(
        "jobmanager",
        environment,
        List.of("-Xmx512m"),
        "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
        List.of());
  }

  void startApplication(Map<String, String> environment, String entryClass, List<String> args)
      throws IOException {
    home.add("usrlib", Places.JOB_JAR);
    List<String> job = new ArrayList<>(List.of("--job-classname", entryClass));
    job.addAll(args);
    start(
        "jobmanager",
        environment,
        List.of("-Xmx512m"),
        "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
        job);
  }

  void startTaskManager(Map<String, String> environment) throws IOException {
    String id = "taskmanager-" + Loopback.freePort();
    TaskExecutorProcessSpec memory =
        TaskExecutorProcessUtils.processSpecFromConfig(Configuration.fromMap(settings));
    List<String> args =
        new ArrayList<>(
            List.of(TaskExecutorProcessUtils.generateDynamicConfigsStr(memory).split(" ")));
    args.add("-Dtaskmanager.resource-id=" + id);
    start(
        id,
        environment,
        List.of(ProcessMemoryUtils.generateJvmParametersStr(memory).split(" ")),
        "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
        args);
  }

  private void start(
      String id, Map<String, String> environment, List<String> jvm, String main, List<String> args)
      throws IOException {
    int metricsPort = Loopback.freePort();
    List<Object> command = new ArrayList<>(List.of(main, "--configDir", home.conf()));
    if (settings.containsKey("metrics.reporter.prom.port")) {
      command.add("-Dmetrics.reporter.prom.port=" + metricsPort);
    }
    command.addAll(args);
    nodes.add(new Node(id, home.start(name + "-" + id, environment, jvm, command), metricsPort));
  }

  /** The processes that are alive, the JobManager first. */
  List<Node> nodes() {
    return nodes.stream().filter(node -> node.child().process().isAlive()).toList();
  }

  List<Node> taskManagers() {
    return nodes().stream().filter(node -> node.id().startsWith("taskmanager")).toList();
  }

  void awaitTaskManagers() {
    Waiting.until(
        "the " + name + " cluster has its TaskManagers",
        () -> get("/overview").get("taskmanagers").asInt() == taskManagers().size());
  }

  /** Runs the {@code flink} command. */
  Child flink(String logName, Map<String, String> environment, Object... args) throws IOException {
    List<Object> command = new ArrayList<>(List.of("org.apache.flink.client.cli.CliFrontend"));
    command.addAll(List.of(args));
    return home.start(logName, environment, List.of("-Xmx512m"), command);
  }

  JsonNode get(String path) throws IOException, InterruptedException {
    return new ObjectMapper().readTree(Loopback.get(restPort, path));
  }

  List<JsonNode> jobs() throws IOException, InterruptedException {
    return get("/jobs/overview").get("jobs").valueStream().toList();
  }

  /** The newest job whose name starts so. */
  JsonNode job(String namePrefix) throws IOException, InterruptedException {
    return jobs().stream()
        .filter(job -> job.get("name").asText().startsWith(namePrefix))
        .max(Comparator.comparing(job -> job.get("start-time").asLong()))
        .orElseThrow();
  }

  void awaitJob(String namePrefix, String state) {
    Waiting.until(
        "job " + namePrefix + " is " + state,
        () -> job(namePrefix).get("state").asText().equals(state));
  }

  void cancel(String namePrefix) throws IOException, InterruptedException {
    Loopback.call("PATCH", restPort, "/jobs/" + job(namePrefix).get("jid").asText());
    awaitJob(namePrefix, "CANCELED");
  }

  /** The stack traces of what made a job restart. */
  List<String> failures(String namePrefix) throws IOException, InterruptedException {
    return get("/jobs/" + job(namePrefix).get("jid").asText() + "/exceptions?maxExceptions=100")
        .requiredAt("/exceptionHistory/entries")
        .valueStream()
        .map(entry -> entry.get("stacktrace").asText())
        .toList();
  }
}
