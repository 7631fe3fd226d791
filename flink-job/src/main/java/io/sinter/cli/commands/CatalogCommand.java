package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.config.ConfigFile;
import io.sinter.cli.config.EmbeddedCatalog;
import io.sinter.cli.config.RemoteCluster;
import io.sinter.cli.output.CommandOutput;
import io.sinter.error.SinterException;
import io.sinter.options.JobSettings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A command with the common flags. Whatever it throws becomes one message and an exit code. */
@Internal
public abstract class CatalogCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogCommand.class);

  @Spec CommandSpec spec;

  @Option(names = "--config", paramLabel = "FILE", description = "The job's YAML file.")
  @Nullable Path config;

  @Option(
      names = "--catalog",
      paramLabel = "KEY=VALUE",
      description = "One of Iceberg's Flink catalog properties.")
  List<String> catalog = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "An option. It beats the table's property.")
  List<String> options = new ArrayList<>();

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "The number of rewrite subtasks.")
  @Nullable Integer parallelism;

  @Option(
      names = "--remote",
      paramLabel = "HOST:PORT",
      description = "Run the Flink job on the cluster with this REST endpoint.")
  @Nullable String remote;

  @Option(names = "--json", description = "Print one JSON object.")
  public boolean json;

  /** Does the work, prints its result, and returns the exit code. */
  public abstract int run(CommandContext context) throws Exception;

  @Override
  public final Integer call() {
    CommandOutput commandOutput =
        new CommandOutput(spec.commandLine().getOut(), spec.commandLine().getErr(), json);
    CatalogConfig known = new CatalogConfig(Map.of());
    try {
      ConfigFile file =
          config == null
              ? new ConfigFile(Map.of(), Map.of(), List.of(), List.of(), null, Map.of())
              : ConfigFile.read(config);
      Map<String, String> properties = new HashMap<>(file.catalog());
      properties.putAll(ConfigFile.withSecrets(pairs("--catalog", catalog)));
      known = EmbeddedCatalog.complete(properties);
      JobSettings settings =
          new JobSettings(file.options(), file.policies(), pairs("--set", options));
      Integer subtasks = parallelism == null ? file.parallelism() : parallelism;
      Map<String, String> flink = new HashMap<>(file.flink());
      if (remote != null) {
        flink.putAll(RemoteCluster.parse("--remote", remote).checkReachable());
      }
      try (CatalogTables tables = new CatalogTables(known)) {
        return run(
            new CommandContext(tables, settings, file.tables(), subtasks, flink, commandOutput));
      }
    } catch (Throwable e) {
      LOG.debug("Failed at {}", (Object) e.getStackTrace());
      return commandOutput.fail(known.describe(e));
    }
  }

  /** The error does not repeat the text, which may be a secret. */
  private static Map<String, String> pairs(String flag, List<String> typed) {
    Map<String, String> pairs = new HashMap<>();
    for (int i = 0; i < typed.size(); i++) {
      String[] pair = typed.get(i).split("=", 2);
      if (pair.length < 2 || pair[0].isBlank()) {
        throw SinterException.badInput(
            "%s takes KEY=VALUE, but number %d has no key or no '='".formatted(flag, i + 1));
      }
      pairs.put(pair[0].strip(), pair[1]);
    }
    return pairs;
  }
}
