package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.cli.config.Context;
import io.sinter.cli.output.PlanView;
import io.sinter.options.Policy;
import io.sinter.schedule.Planning;
import io.sinter.schedule.Services;
import io.sinter.schedule.Survey;
import io.sinter.schedule.status.Preview;
import picocli.CommandLine.Command;

@Command(name = "plan", description = "Show what compact would do, and why. Read-only.")
@Internal
public final class PlanCommand extends PassCommand {
  @Override
  public int run(Context context) {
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
