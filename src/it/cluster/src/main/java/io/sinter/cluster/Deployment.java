package io.sinter.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the Kubernetes operator would make of the project's {@code FlinkDeployment}. */
record Deployment(String entryClass, List<String> args, Map<String, String> flink) {
  private static final Path DIRECTORY = Places.ROOT.resolve("docker/kubernetes/application");
  static final Path CONFIG_FILE = DIRECTORY.resolve("sinter.yaml");

  /** How the console's manifest starts Sinter, with this directory as the image's Flink. */
  static List<String> consoleCommand(Path flink) throws IOException {
    List<String> command = new ArrayList<>();
    new YAMLMapper()
        .readTree(DIRECTORY.resolve("console.yaml").toFile())
        .findValue("command")
        .forEach(word -> command.add(word.asText().replace("/opt/flink", flink.toString())));
    return command;
  }

  static Deployment read() throws IOException {
    JsonNode spec =
        new YAMLMapper().readTree(DIRECTORY.resolve("flink-deployment.yaml").toFile()).get("spec");
    Map<String, String> flink = new HashMap<>();
    spec.get("flinkConfiguration")
        .properties()
        .forEach(entry -> flink.put(entry.getKey(), entry.getValue().asText()));
    flink.put("parallelism.default", spec.requiredAt("/job/parallelism").asText());
    flink.put(
        "jobmanager.memory.process.size", spec.requiredAt("/jobManager/resource/memory").asText());
    flink.put(
        "taskmanager.memory.process.size",
        spec.requiredAt("/taskManager/resource/memory").asText());
    String mount = spec.requiredAt("/jobManager/podTemplate").findValue("mountPath").asText();
    List<String> args = new ArrayList<>();
    spec.requiredAt("/job/args")
        .forEach(arg -> args.add(arg.asText().replace(mount, DIRECTORY.toString())));
    return new Deployment(spec.requiredAt("/job/entryClass").asText(), args, flink);
  }
}
