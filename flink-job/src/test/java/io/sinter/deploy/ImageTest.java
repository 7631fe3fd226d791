package io.sinter.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

/** An image must join the jars of one Maven profile to the Flink that they were built for. */
class ImageTest {
  private static final Path ROOT = Path.of(System.getProperty("sinter.root"));
  private static final Path DOCKER = ROOT.resolve("docker");
  private static final String FLINK_2_1 = "/project/profiles/profile[id='flink-2.1']";

  @Test
  void theDefaultsAreThoseOfTheDefaultBuild() throws Exception {
    assertThat(DockerFiles.text("Dockerfile").lines())
        .containsSubsequence(
            "ARG FLINK_VERSION=" + pom("/project/properties/flink.version"),
            "ARG FLINK_IMAGE=flink:${FLINK_VERSION}-java17",
            "FROM ${FLINK_IMAGE}");
    assertThat(DockerFiles.tree(DockerFiles.DEPLOYMENT).at("/spec/flinkVersion").asText())
        .isEqualTo("v" + pom("/project/properties/flink.release").replace('.', '_'));
    assertBuilds(DockerFiles.tree("compose.yaml"), "target");
  }

  @Test
  void composeBuildsEveryFlinkServiceFor21() throws Exception {
    JsonNode override = DockerFiles.tree("compose.flink-2.1.yaml");

    assertBuilds(override, pom(FLINK_2_1 + "/build/directory").replace("${project.basedir}/", ""));
    assertThat(override.at("/x-flink/build/args/FLINK_VERSION").asText())
        .isEqualTo(pom(FLINK_2_1 + "/properties/flink.version"));
    assertThat(withoutImage(override)).isEqualTo(withoutImage(DockerFiles.tree("compose.yaml")));
  }

  private static void assertBuilds(JsonNode compose, String target) {
    Path context = DOCKER.resolve(compose.at("/x-flink/build/context").asText()).normalize();
    assertThat(context).isEqualTo(ROOT.resolve("flink-job").resolve(target).resolve("dist"));
    assertThat(context.resolve(compose.at("/x-flink/build/dockerfile").asText()).normalize())
        .isEqualTo(DOCKER.resolve("Dockerfile"));
  }

  private static List<String> withoutImage(JsonNode compose) {
    return compose
        .get("services")
        .propertyStream()
        .filter(service -> !service.getValue().has("image"))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String pom(String path) throws Exception {
    Document pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(ROOT.resolve("pom.xml").toFile());
    return XPathFactory.newInstance().newXPath().evaluate(path, pom);
  }
}
