package io.sinter.cli.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import io.sinter.options.PatternPolicy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigFileTest {
  private static final String CLEAN =
      """
      catalog:
        catalog-type: rest
        s3:
          region: NO
        jdbc.useSSL: 0755
      options:
        daily-budget: 768 mb
        partial-progress:
          enabled: false
      tables:
        - db.*
        - sales.orders
      parallelism: 4
      flink:
        metrics.reporters: [jmx, prom]
      policies:
        - tables: [logs.*]
          options:
            cluster-by: zorder(a, b)
      """;
  private static final ConfigFile EXPECTED =
      new ConfigFile(
          Map.of("catalog-type", "rest", "s3.region", "NO", "jdbc.useSSL", "0755"),
          Map.of("daily-budget", "768 mb", "partial-progress.enabled", "false"),
          List.of(
              new PatternPolicy(
                  List.of(new TableName("logs.*")), Map.of("cluster-by", "zorder(a, b)"))),
          List.of("db.*", "sales.orders"),
          4,
          Map.of("metrics.reporters", "jmx;prom"));

  @TempDir Path directory;

  static Stream<String> spellings() {
    return Stream.of(
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "# Production\n---\n" + CLEAN.replace("\n", "  \n\n") + "---\n",
        CLEAN.replace("catalog", "Catalog").replace("options", "OPTIONS").replace("daily", "Daily"),
        CLEAN.replace("daily-budget", "sinter.daily-budget").replace(": 4", ": \"4\""),
        CLEAN.replace("\n  - db.*\n  - sales.orders", " db.*, sales.orders"));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void readsEverySpellingAlike(String text) throws IOException {
    assertThat(read(text)).isEqualTo(EXPECTED);
  }

  @Test
  void takesEmptySectionsForNone() throws IOException {
    assertThat(read("catalog:\ntables:\n# nothing yet\n"))
        .isEqualTo(new ConfigFile(Map.of(), Map.of(), List.of(), List.of(), null, Map.of()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          catalogue:>  token: hunter2                  | line 1: unknown key 'catalogue'. Did you mean 'catalog'?
          options:>  min-input-file: 3                 | 'min-input-files'
          options:>  daily-budget: lots                | line 2
          options:>  priority: 1>  Sinter.Priority: 2  | line 3: 'options.priority' is already set on line 2
          catalog:>  a.b: hunter2>  a:>    b: hunter2  | line 4: 'catalog.a.b' is already set on line 2
          tables: a.b>Tables: c.d                      | line 2: 'tables' is already set on line 1
          Production>catalog:>  token: hunter2         | that any title starts with #
          catalog:>\ttoken: hunter2                    | line 2: it is not valid YAML. Indent with spaces
          catalog:>\u00a0 token: hunter2               | line 2: it has a no-break space
          catalog:>  token:\u00a0hunter2               | line 2: it has a no-break space
          >                                            | it is empty
          catalog:>  token:hunter2                     | line 2: catalog must hold lines of key: value
          catalog: {token:hunter2}                     | (not shown: it could hold a secret) has no value
          token=hunter2: x                             | unknown key (not shown
          catalog:>  token: *hunter2                   | in single quotes
          catalog:>  token: !hunter2                   | 'token' has no value
          catalog:>  token: #hunter2                   | 'token' has no value
          catalog:>  token: "hunter2>tables: []        | after line 2. Close the quote
          catalog:>  token: [hunter2]                  | 'token' must be one value
          catalog:>  token: hunter2${                  | write ${NAME} or ${file:/path}
          catalog:>  token: hunter2${UNSET}            | the environment variable UNSET is not set
          catalog:>  token: ${file:/no/such/file}      | for catalog property 'token': it does not exist
          catalog:>  uri: x>  tables: a.b              | line 3: 'tables' is a top-level key
          catalog: &a {b: *a}                          | an alias refers to itself
          policies:>  tables: a.b                      | line 2: policies must be a list
          policies:>- tables: a.b>- options: {}        | line 2: a policy needs both tables and options
          policies:>- tables: a.b>  row-ttl: 9d        | line 3: a policy has only tables and options
          policies:>- {tables: logs, options: {}}      | line 2: Cannot find table logs
          policies:>- tables: a.b>  options: {row-ttl: 6m} | line 3: Invalid value '6m'
          options: {cluster-by: zorder(a, b)}          | in single quotes
          parallelism: 0                               | parallelism must be a whole number from 1
          """)
  void namesTheCauseButNoSecret(String lines, String cause) {
    assertThatThrownBy(() -> read(lines.replace('>', '\n')))
        .isInstanceOf(SinterException.class)
        .hasMessageStartingWith("Cannot read ")
        .hasMessageContaining(cause)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void bringsSecretsFromTheEnvironmentAndFiles() throws IOException {
    Path secret = Files.writeString(directory.resolve("secret"), "p$1\\${ID}\r\n");
    ConfigFile file = read("catalog:\n  credential: ${ID}:${file:" + secret + "}\n  a: $${ID}$x");
    assertThat(file.catalog()).isEqualTo(Map.of("credential", "me:p$1\\${ID}", "a", "${ID}$x"));
    assertThat(file.toString()).doesNotContain("me:");
    assertThat(ConfigFile.withSecrets(Map.of("path", "${PATH}")))
        .containsEntry("path", System.getenv("PATH"));
  }

  @Test
  void refusesAFileThatIsOrExpandsTooLarge() {
    assertThatThrownBy(() -> read("#".repeat(ConfigFile.MAX_BYTES + 1)))
        .hasMessageEndingWith("it is over the limit of 1 MB");
    StringBuilder doubling = new StringBuilder("flink:\n  k0: &k0 {a: 1, b: 1}\n");
    for (int i = 1; i < 14; i++) {
      doubling.append("  k%d: &k%d {a: *k%d, b: *k%d}\n".formatted(i, i, i - 1, i - 1));
    }
    assertThatThrownBy(() -> read(doubling.toString()))
        .hasMessageEndingWith("more than 10000 keys");
  }

  private ConfigFile read(String text) throws IOException {
    return ConfigFile.read(
        Files.writeString(directory.resolve("job.yaml"), text), Map.of("ID", "me"));
  }
}
