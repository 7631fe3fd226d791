package io.sinter.deploy;

import static io.sinter.deploy.DockerFiles.DEPLOYMENT;
import static io.sinter.deploy.DockerFiles.SESSION_JOB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import com.sun.net.httpserver.HttpServer;
import io.sinter.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.MetricOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterOptions;
import org.apache.flink.metrics.prometheus.PrometheusReporterFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Kubernetes manifests, against the operator's CRDs, Flink's options and Sinter's own flags.
 */
class ManifestsTest {
  private static final String KUSTOMIZATION = "kubernetes/application/kustomization.yaml";
  private static final String CONFIG = "kubernetes/application/sinter.yaml";
  private static final String JOB_MANAGER = "/spec/jobManager/podTemplate/spec";
  private static final String REPORTER = "metrics.reporter.prom.";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  /**
   * Options that no class here can declare. The operator's jar would replace some of Flink's
   * classes, and the reporter reads its port by a private constant.
   */
  private static final List<ConfigOption<?>> OTHER_OPTIONS =
      List.of(
          ConfigOptions.key("job.autoscaler.enabled").booleanType().noDefaultValue(),
          ConfigOptions.key("kubernetes.operator.job.restart.failed")
              .booleanType()
              .noDefaultValue(),
          ConfigOptions.key("port").intType().noDefaultValue());

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {DEPLOYMENT, SESSION_JOB})
  void followsTheOperatorsSchema(String manifest) throws IOException {
    assertThat(violations(DockerFiles.tree(manifest))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    DEPLOYMENT + ", entryClass:, mainClass:, mainClass",
    DEPLOYMENT + ", runAsNonRoot:, runAsNonroot:, runAsNonroot",
    DEPLOYMENT + ", 'Slots: \"2\"', 'Slots: 2', numberOfTaskSlots",
    SESSION_JOB + ", 'upgradeMode: stateless', 'upgradeMode: none', upgradeMode"
  })
  void theSchemaRefusesAMistake(String manifest, String right, String wrong, String named)
      throws IOException {
    JsonNode spoilt = DockerFiles.YAML.readTree(DockerFiles.text(manifest).replace(right, wrong));

    assertThat(violations(spoilt)).singleElement().asString().contains(named);
  }

  /** The schema is that of operator 1.10, which is older than Flink 2. */
  @Test
  void forFlink21OnlyTheVersionIsOutsideTheSchema() throws IOException {
    JsonNode manifest = DockerFiles.tree(DEPLOYMENT);
    JsonNode patches = DockerFiles.tree("kubernetes/flink-2.1/kustomization.yaml").get("patches");
    for (JsonNode patch : patches) {
      assertThat(patch.at("/target/kind")).isEqualTo(manifest.get("kind"));
      for (JsonNode step : DockerFiles.YAML.readTree(patch.get("patch").asText())) {
        assertThat(step.get("op").asText()).isEqualTo("replace");
        JsonPointer path = JsonPointer.compile(step.get("path").asText());
        ((ObjectNode) manifest.at(path.head()))
            .set(path.last().getMatchingProperty(), step.get("value"));
      }
    }

    assertThat(manifest.at("/spec/flinkVersion").asText()).isEqualTo("v2_1");
    assertThat(violations(manifest)).singleElement().asString().contains("flinkVersion", "v1_20");
  }

  private static List<String> violations(JsonNode manifest) throws IOException {
    String[] api = manifest.get("apiVersion").asText().split("/");
    String plural = manifest.get("kind").asText().toLowerCase(Locale.ROOT) + "s";
    JsonNode version =
        DockerFiles.YAML
            .readTree(
                ManifestsTest.class.getResource(
                    "/META-INF/fabric8/%s.%s-v1.yml".formatted(plural, api[0])))
            .requiredAt("/spec/versions/0");
    assertThat(version.get("name").asText()).isEqualTo(api[1]);
    ObjectNode schema = (ObjectNode) version.requiredAt("/schema/openAPIV3Schema");
    // Kubernetes adds these to every resource.
    List.of("apiVersion", "kind", "metadata").forEach(schema.withObject("/properties")::putObject);
    refuseUnknownFields(schema);
    return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V4)
        .getSchema(schema)
        .validate(manifest)
        .stream()
        .map(ValidationMessage::getMessage)
        .toList();
  }

  /** JSON Schema allows them, where Kubernetes refuses or drops them. */
  private static void refuseUnknownFields(JsonNode schema) {
    schema.forEach(ManifestsTest::refuseUnknownFields);
    if (schema instanceof ObjectNode object) {
      // The validator does not know the keyword, and an anyOf beside it says the same.
      object.remove("x-kubernetes-int-or-string");
      if (object.has("properties")) {
        object.put("additionalProperties", false);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {DEPLOYMENT, SESSION_JOB})
  void setsOnlyRealOptions(String manifest) throws Exception {
    assertThat(unknownOptions(DockerFiles.flinkConfiguration(manifest))).isEmpty();
  }

  @Test
  void aMisspeltOrMalformedOptionIsNoticed() throws Exception {
    assertThat(unknownOptions(Map.of("restart-strategy.kind", "none", REPORTER + "prot", "1")))
        .containsExactlyInAnyOrder("restart-strategy.kind", REPORTER + "prot");
    assertThatThrownBy(() -> unknownOptions(Map.of("taskmanager.memory.managed.size", "none")))
        .hasMessageContaining("taskmanager.memory.managed.size");
  }

  /** Flink itself ignores a key that it does not know. */
  private static List<String> unknownOptions(Map<String, String> settings) throws Exception {
    Map<String, ConfigOption<?>> options = new HashMap<>();
    OTHER_OPTIONS.forEach(option -> options.put(option.key(), option));
    for (Class<?> holder :
        List.of(
            CoreOptions.class,
            MetricOptions.class,
            PrometheusPushGatewayReporterOptions.class,
            RestartStrategyOptions.class,
            TaskManagerOptions.class)) {
      for (Field field : holder.getFields()) {
        if (field.get(null) instanceof ConfigOption<?> option) {
          options.put(option.key(), option);
        }
      }
    }
    List<String> unknown = new ArrayList<>();
    settings.forEach(
        (key, value) -> {
          ConfigOption<?> option = options.get(key.replace(REPORTER, ""));
          if (option == null) {
            unknown.add(key);
          } else {
            assertThat(Configuration.fromMap(Map.of(option.key(), value)).get(option)).isNotNull();
          }
        });
    return unknown;
  }

  @Test
  void prometheusIsSentToTheReportersPort() throws IOException {
    Map<String, String> flink = DockerFiles.flinkConfiguration(DEPLOYMENT);
    JsonNode pod = DockerFiles.tree(DEPLOYMENT).at("/spec/podTemplate");

    assertThat(flink)
        .containsEntry(REPORTER + "factory.class", PrometheusReporterFactory.class.getName());
    assertThat(flink.get(REPORTER + "port"))
        .isEqualTo(pod.at("/metadata/annotations/prometheus.io~1port").asText())
        .isEqualTo(pod.at("/spec/containers/0/ports/0/containerPort").asText());
  }

  @Test
  void theJobManagerGetsExactlyTheVariablesThatTheFileUses() throws IOException {
    JsonNode container = DockerFiles.tree(DEPLOYMENT).at(JOB_MANAGER + "/containers/0");
    List<String> given = new ArrayList<>();
    for (JsonNode variable : container.get("env")) {
      assertThat(variable.at("/valueFrom/secretKeyRef/key")).isEqualTo(variable.get("name"));
      given.add(variable.get("name").asText());
    }
    configMap(container.at("/envFrom/0/configMapRef/name"))
        .get("literals")
        .forEach(literal -> given.add(literal.asText().split("=")[0]));

    assertThat(VARIABLE.matcher(DockerFiles.text(CONFIG)).results().map(match -> match.group(1)))
        .containsExactlyInAnyOrderElementsOf(given);
  }

  private static JsonNode configMap(JsonNode name) throws IOException {
    return DockerFiles.tree(KUSTOMIZATION)
        .get("configMapGenerator")
        .valueStream()
        .filter(map -> map.get("name").equals(name))
        .findFirst()
        .orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(strings = {DEPLOYMENT, SESSION_JOB})
  void theArgumentsAndTheFileTakeSinterAsFarAsTheCatalog(String manifest) throws IOException {
    JsonNode job = DockerFiles.tree(manifest).at("/spec/job");
    assertThat(job.get("entryClass").asText()).isEqualTo(Main.class.getName());
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer catalog = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    catalog.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          requests.add(exchange.getRequestURI() + " " + body);
          exchange.sendResponseHeaders(401, -1);
          exchange.close();
        });
    catalog.start();
    try {
      String config = filledIn("http://127.0.0.1:" + catalog.getAddress().getPort()).toString();
      String mounted = mountedConfig();
      StringWriter err = new StringWriter();

      Main.run(
          new PrintWriter(new StringWriter()),
          new PrintWriter(err, true),
          job.get("args")
              .valueStream()
              .map(arg -> arg.asText().replace(mounted, config))
              .toArray(String[]::new));

      assertThat(requests)
          .as(err.toString())
          .singleElement()
          .asString()
          .contains("/v1/oauth/tokens", "client_id=sinter", "client_secret=dummy-password");
    } finally {
      catalog.stop(0);
    }
  }

  /** Where the JobManager finds the file. */
  private static String mountedConfig() throws IOException {
    JsonNode pod = DockerFiles.tree(DEPLOYMENT).at(JOB_MANAGER);
    JsonNode mount = pod.requiredAt("/containers/0/volumeMounts/0");
    assertThat(mount.get("name")).isEqualTo(pod.at("/volumes/0/name"));
    return mount.get("mountPath").asText()
        + "/"
        + configMap(pod.at("/volumes/0/configMap/name")).at("/files/0").asText();
  }

  /** A test cannot change its own environment. */
  private Path filledIn(String server) throws IOException {
    Map<String, String> values =
        Map.of(
            "CATALOG_URI", server,
            "CATALOG_CREDENTIAL", "sinter:dummy-password",
            "WAREHOUSE", "s3://lake/warehouse",
            "S3_ENDPOINT", server,
            "AWS_REGION", "us-east-1",
            "AWS_ACCESS_KEY_ID", "dummy-key",
            "AWS_SECRET_ACCESS_KEY", "dummy-secret");
    return Files.writeString(
        directory.resolve("sinter.yaml"),
        VARIABLE.matcher(DockerFiles.text(CONFIG)).replaceAll(match -> values.get(match.group(1))));
  }
}
