package io.sinter.cli.commands;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.CommandOutput;
import io.sinter.cli.output.JsonTrees;
import io.sinter.cli.output.TextTable;
import io.sinter.doctor.Doctor;
import io.sinter.doctor.Finding;
import io.sinter.error.Problem;
import io.sinter.error.SinterException.Code;
import io.sinter.text.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    description =
        "Check the catalog, the store, write access, jars and heap. It leaves nothing behind.")
@Internal
public final class DoctorCommand extends CatalogCommand {
  @Parameters(paramLabel = "TABLE|PATTERN", description = "With none: every table in the catalog.")
  List<String> tables = new ArrayList<>();

  @Override
  public int run(CommandContext context) {
    List<Finding> findings = Doctor.examine(context, tables);
    TextTable text = new TextTable("CHECK", "OUTCOME", "DETAIL");
    for (Finding finding : findings) {
      text.add(List.of(finding.check(), finding.outcome(), finding.detail()));
      Optional.ofNullable(finding.remedy()).ifPresent(text::note);
    }
    ObjectNode fields = CommandOutput.object().set("checks", JsonTrees.of(findings));
    long failed = findings.stream().filter(Finding::fails).count();
    return failed == 0
        ? context.commandOutput().result(fields, text.lines())
        : context
            .commandOutput()
            .fail(
                new Problem(Code.FAILED, Figures.count(failed, "check") + " failed"),
                fields,
                text.lines());
  }
}
