package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.TextTable;
import io.sinter.error.Secrets;
import io.sinter.options.OptionInForce;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "options",
    description = "Show each option's value for a table, and where it comes from. Read-only.")
@Internal
public final class OptionsCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE", description = "db.table, or the directory of a table.")
  String table;

  @Override
  public int run(CommandContext context) {
    TableView view = context.tables().handle(context.table(table)).refresh();
    ObjectNode fields = CommandOutput.object().put("table", view.name().text());
    ArrayNode options = fields.putArray("options");
    TextTable text = new TextTable("OPTION", "VALUE", "FROM");
    for (OptionInForce option : context.settings().inForce(view)) {
      String value = option.value() == null ? null : Secrets.redact(option.value(), Map.of());
      options
          .addObject()
          .put("key", option.key())
          .put("value", value)
          .put("source", option.source().label())
          .put("origin", option.origin());
      text.add(
          List.of(
              option.key(),
              value == null ? "-" : value,
              (option.source().label() + " " + option.origin()).strip()));
    }
    List<String> mistakes = context.settings().resolve(view).mistakes();
    mistakes.forEach(context.commandOutput()::warn);
    mistakes.forEach(fields.putArray("warnings")::add);
    return context.commandOutput().result(fields, text.lines());
  }
}
