package io.sinter.cli;

import io.sinter.stage.Planning;
import io.sinter.stage.Preview;
import io.sinter.stage.Services;
import io.sinter.stage.Survey;
import io.sinter.table.Policy;
import io.sinter.table.TableHandle;
import io.sinter.table.TableView;
import picocli.CommandLine.Command;

@Command(name = "plan", description = "Show what compact would do, and why. Read-only.")
final class PlanCommand extends PassCommand {
  @Override
  int run(Context context) {
    Services services = Services.SHARED;
    TableHandle handle = context.tables().handle(context.table(table));
    TableView view = handle.refresh();
    Policy policy = context.settings().resolve(view.properties());
    Survey survey = Survey.of(view, policy, services.manifests(), services.clock().instant());
    Planning.Draft draft = Preview.of(handle, survey, goal(), services);
    draft.warnings().forEach(context.console()::warn);
    PlanView plan = new PlanView(draft);
    return context.console().result(plan.fields(), plan.lines());
  }
}
