package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableName;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.flink.pass.Upgrade;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "upgrade",
    description =
        "Raise the format version, with deletion vectors on 3. Make a Delta table readable as Iceberg.")
@Internal
public final class UpgradeCommand extends RewriteCommand {
  @Option(
      names = "--format-version",
      paramLabel = "N",
      required = true,
      description = "The version to reach. There is no way back.")
  int version;

  @Option(names = "--force", description = "Go to version 3 even though Flink upserts the table.")
  boolean force;

  @Override
  public int run(CommandContext context) {
    TableName name = context.table(table);
    Upgrade.Result result = Upgrade.run(passRunner(context), name, version, force, dryRun);
    ObjectNode fields =
        CommandOutput.object()
            .put("from_format_version", result.fromVersion())
            .put("format_version", result.toVersion());
    // First, since it stands even if the deletion vectors then fail.
    context.commandOutput().progress(name + ": " + result.describe());
    return print(context.commandOutput(), name, result.pass(), fields, List.of());
  }
}
