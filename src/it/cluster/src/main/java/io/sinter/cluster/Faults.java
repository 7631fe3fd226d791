package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.cluster.FlinkCluster.Node;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** Breaks one thing while Sinter works, mends it, and requires Sinter to carry on. */
record Faults(Stack stack, Writer writer) {
  private static final String THROTTLE = "sinter.max-bytes-per-second";

  void killTaskManager() throws Exception {
    awaitSlowTask().child().kill();
    stack.application().startTaskManager(Map.of());
    Waiting.until("the job fails over", () -> !stack.application().failures(Stack.JOB).isEmpty());
    recovered("kill -9 of the TaskManager in mid-task");
  }

  /** For longer than a token lasts. */
  void restartCatalog() throws Exception {
    long signIns = logged("Signed in to catalog");
    awaitSlowTask();
    stack.catalog().kill();
    Thread.sleep(TokenFilter.SINTER_TOKEN_LIFE.plusSeconds(2).toMillis());
    stack.catalog().restart();
    recovered("a catalog outage that outlasted the token");
    assertThat(logged("Signed in to catalog")).as("new sign-ins").isGreaterThan(signIns);
  }

  void interruptStore() throws Exception {
    awaitSlowTask();
    long warnings = logged(" WARN ");
    stack.store().kill();
    Waiting.until("Sinter notices that S3 is gone", () -> logged(" WARN ") > warnings);
    Thread.sleep(5000);
    stack.store().restart();
    recovered("kill -9 of S3 in mid-task");
  }

  /** Throttles the table, so that a fault is sure to find a task under way. */
  private Node awaitSlowTask() {
    stack.lake().table(Lake.ORDERS).updateProperties().set(THROTTLE, "300kB").commit();
    AtomicReference<Node> busy = new AtomicReference<>();
    Waiting.until(
        "a task waits at its throttle",
        () -> {
          for (Node node : stack.application().taskManagers()) {
            String threads =
                stack.application().get("/taskmanagers/" + node.id() + "/thread-dump").toString();
            if (threads.contains("io.sinter.io.ByteMeter.")) {
              busy.set(node);
            }
          }
          return busy.get() != null;
        });
    return busy.get();
  }

  private void recovered(String fault) throws IOException {
    Waiting.until(
        "the table takes commits",
        () -> {
          stack.lake().table(Lake.ORDERS).updateProperties().remove(THROTTLE).commit();
          return true;
        });
    int rows = writer.awaitCompaction(Lake.ORDERS);
    Waiting.until(
        "the table's error is cleared",
        () -> !stack.lake().table(Lake.ORDERS).properties().containsKey("sinter.last-error"));
    Waiting.say("Compacting again after %s; %,d rows are right", fault, rows);
  }

  private long logged(String text) throws IOException {
    long lines = 0;
    for (Node node : stack.application().taskManagers()) {
      lines += node.child().output().lines().filter(line -> line.contains(text)).count();
    }
    return lines;
  }
}
