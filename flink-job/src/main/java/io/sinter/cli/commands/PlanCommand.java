package io.sinter.cli.commands;

import io.sinter.Internal;
import io.sinter.catalog.TableHandle;
import io.sinter.cli.config.CommandContext;
import io.sinter.cli.output.PlanView;
import io.sinter.options.TablePolicy;
import io.sinter.schedule.PlanSession;
import io.sinter.schedule.StageServices;
import io.sinter.schedule.status.PlanPreview;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.delete.RowExpiry;
import picocli.CommandLine.Command;

@Command(name = "plan", description = "Show what compact would do, and why. Read-only.")
@Internal
public final class PlanCommand extends PassCommand {
  @Override
  public int run(CommandContext context) {
    StageServices services = StageServices.SHARED;
    TableHandle handle = context.tables().handle(context.table(table));
    PlanSession.Draft draft =
        PlanPreview.of(handle, handle.refresh(), context.settings(), request(), services);
    draft.warnings().forEach(context.commandOutput()::warn);
    PlanView plan = new PlanView(draft);
    TablePolicy policy = draft.tableState().policy();
    if (!policy.rowTtl().isZero()) {
      plan.showFirst(RowExpiry.run(UpkeepTarget.of(handle).with(context.settings()), policy, true));
    }
    return context.commandOutput().result(plan.fields(), plan.lines());
  }
}
