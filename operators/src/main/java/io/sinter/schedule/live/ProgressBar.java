package io.sinter.schedule.live;

import io.sinter.Internal;
import io.sinter.text.Figures;
import org.apache.commons.lang3.StringUtils;

/** One line about a pass. A pass may make several plans, and the bar starts again with each. */
@Internal
public final class ProgressBar {
  private static final int WIDTH = 24;

  private ProgressBar() {}

  /** Under 80 columns, and with no text of the table's, which could steer a terminal. */
  public static String of(LiveState.TableWork work) {
    if (work.bytesTotal() == 0) {
      return "planning";
    }
    double done = (double) work.bytesDone() / work.bytesTotal();
    String bar =
        "[%s] %d%%"
            .formatted(
                StringUtils.rightPad("#".repeat((int) (done * WIDTH)), WIDTH), (int) (done * 100));
    double bytesPerSecond =
        work.tasks().stream()
            .mapToDouble(task -> (double) task.bytesDone() / Math.max(1, task.seconds()))
            .sum();
    if (bytesPerSecond == 0) {
      return bar + (work.committing() ? ", committing" : "");
    }
    return "%s, %s, about %s left"
        .formatted(
            bar,
            Figures.count(work.tasks().size() + work.queuedTasks(), "task"),
            Figures.age(
                Math.round((work.bytesTotal() - work.bytesDone()) / bytesPerSecond * 1000)));
  }
}
