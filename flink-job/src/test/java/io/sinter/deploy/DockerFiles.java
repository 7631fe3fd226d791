package io.sinter.deploy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;

/** The files in the project's docker directory. */
final class DockerFiles {
  static final String DEPLOYMENT = "kubernetes/application/flink-deployment.yaml";
  static final String SESSION_JOB = "kubernetes/session/flink-session-job.yaml";
  static final ObjectMapper YAML =
      new YAMLMapper().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private DockerFiles() {}

  static String text(String name) {
    try {
      return Files.readString(Path.of(System.getProperty("sinter.root"), "docker", name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode tree(String name) throws IOException {
    return (name.endsWith(".json") ? new ObjectMapper() : YAML).readTree(text(name));
  }

  static Map<String, String> flinkConfiguration(String manifest) throws IOException {
    return tree(manifest)
        .requiredAt("/spec/flinkConfiguration")
        .propertyStream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().asText()));
  }
}
