package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableView;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.PlanView;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.TableState;
import io.sinter.schedule.status.PlanPreview;
import picocli.CommandLine.Command;

@Command(name = "plan", description = "Show what compact would do, and why. Read-only.")
@Internal
public final class PlanCommand extends PassCommand {
  @Override
  public int run(CommandContext context) {
    StageServices services = StageServices.SHARED;
    TableHandle handle = context.tables().handle(context.table(table));
    TableView view = handle.refresh();
    TablePolicy policy = context.settings().resolve(view.properties());
    TableState tableState =
        TableState.forRequest(
            view, policy, services.manifests(), services.clock().instant(), request());
    PlanSession.Draft draft = PlanPreview.of(handle, tableState, request(), services);
    draft.warnings().forEach(context.commandOutput()::warn);
    PlanView plan = new PlanView(draft);
    return context.commandOutput().result(plan.fields(), plan.lines());
  }
}
