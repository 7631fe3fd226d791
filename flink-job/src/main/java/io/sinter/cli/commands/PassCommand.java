package io.sinter.cli.commands;

import io.sinter.schedule.request.CompactionRequest;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command about one pass of compaction over one table. */
abstract class PassCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE", description = "db.table, or the directory of a table.")
  String table;

  @Option(
      names = "--where",
      paramLabel = "PREDICATE",
      description = "Work only on partitions that may hold matching rows.")
  @Nullable String where;

  CompactionRequest request() {
    return new CompactionRequest(CompactionRequest.Verb.COMPACT, where);
  }
}
