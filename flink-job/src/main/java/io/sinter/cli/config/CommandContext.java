package io.sinter.cli.config;

import io.sinter.Internal;
import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.CatalogTables;
import io.sinter.catalog.TableName;
import io.sinter.cli.output.CommandOutput;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.flink.JobSpec;
import io.sinter.options.JobSettings;
import io.sinter.schedule.request.CompactionRequest;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * What the flags and the configuration file come to.
 *
 * @param configuredTables the file's list, for commands that are given none
 */
@Internal
public record CommandContext(
    CatalogTables tables,
    JobSettings settings,
    List<String> configuredTables,
    @Nullable Integer parallelism,
    Map<String, String> flink,
    CommandOutput commandOutput) {

  public CatalogConfig catalog() {
    return tables.config();
  }

  /** One table that should exist. */
  public TableName table(String typed) {
    TableName name = name(typed);
    if (name.isPattern()) {
      throw SinterException.badInput("This command takes one table, not the pattern " + name);
    }
    return name;
  }

  /** The tables and patterns on the command line, or else in the configuration file. */
  List<TableName> names(List<String> typed) {
    return (typed.isEmpty() ? configuredTables : typed).stream().map(this::name).toList();
  }

  /** Looking for a table must not leave an empty catalog behind. */
  public TableName name(String typed) {
    TableName name = TableName.parse(typed);
    if (!name.isPath()) {
      EmbeddedCatalog.missingFile(catalog())
          .ifPresent(
              file -> {
                throw new SinterException(
                    Code.TABLE_NOT_FOUND,
                    "Cannot find %s: there is no catalog at %s. Name yours with --config or --catalog."
                        .formatted(name.text().equals("*") ? "any table" : "table " + name, file));
              });
    }
    return name;
  }

  public JobSpec job(List<TableName> names, @Nullable CompactionRequest request) {
    int subtasks =
        parallelism == null ? ExecutionEnvironments.defaultParallelism(flink) : parallelism;
    return new JobSpec(JobSpec.DEFAULT_UID, catalog(), names, settings, request, subtasks);
  }

  public StreamExecutionEnvironment environment(JobSpec job) {
    return ExecutionEnvironments.create(job, ScratchDirectory.addTo(flink));
  }

  /** Flink's options may be credentials. */
  @Override
  public String toString() {
    return catalog().toString();
  }
}
