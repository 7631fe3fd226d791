package io.sinter.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.flink.util.FileUtils;

/** The steps of a run. Its last line is the result. */
public final class ClusterRun {
  private static final int SHORTEST_SOAK_MINUTES = 4;

  private ClusterRun() {}

  public static void main(String[] args) throws Exception {
    boolean soak = args.length == 2 && args[0].equals("--soak") && args[1].matches("\\d{1,5}");
    int minutes = soak ? Integer.parseInt(args[1]) : 0;
    if (args.length > 0 && minutes < SHORTEST_SOAK_MINUTES) {
      System.out.println(
          "FAILED: usage: run [--flink 1.19|2.1] [--soak MINUTES], with 4 minutes or more");
      System.exit(2);
    }
    Path directory = Files.createTempDirectory("sinter-cluster");
    // PostgreSQL may run as another user.
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
    Waiting.say("Logs are in %s", directory.resolve("logs"));
    try (Processes processes = new Processes(directory.resolve("logs"))) {
      Stack stack = Stack.start(directory, processes);
      Writer writer = new Writer(stack);
      if (soak) {
        soak(stack, writer, minutes);
      } else {
        faultsAndCommands(stack, writer);
      }
      assertThat(Monitoring.total(stack.application(), "gateRejections"))
          .as("gate rejections")
          .isZero();
      SecretSearch.check(stack);
    } catch (Exception | AssertionError failure) {
      failure.printStackTrace(System.out);
      System.out.printf(
          "FAILED: %.300s; see %s%n",
          failure.toString().replaceAll("\\s+", " "), directory.resolve("logs"));
      System.exit(1);
    }
    FileUtils.deleteDirectory(directory.toFile());
    System.out.println("PASSED");
    System.exit(0);
  }

  private static void faultsAndCommands(Stack stack, Writer writer) throws Exception {
    SqlClient sql = new SqlClient(stack);
    assertThat(stack.lake().compactions(Lake.ORDERS))
        .as("compactions before ALTER TABLE")
        .isEmpty();
    sql.run(
        "iceberg",
        """
        ALTER TABLE db.orders SET (
          'sinter.enabled' = 'true', 'sinter.poll-interval' = '1s',
          'sinter.min-commit-interval' = '5s', 'sinter.min-input-files' = '3');
        """);
    Waiting.say(
        "ALTER TABLE turned Sinter on; %,d rows are right", writer.awaitCompaction(Lake.ORDERS));
    Monitoring.check(stack.application());

    Faults faults = new Faults(stack, writer);
    faults.killTaskManager();
    int restarts = stack.application().failures(Stack.JOB).size();
    faults.restartCatalog();
    faults.interruptStore();
    assertThat(stack.application().failures(Stack.JOB)).as("restarts of the job").hasSize(restarts);

    Commands commands = new Commands(stack, writer, sql);
    commands.besideTheWriter();
    var model = writer.finish();
    commands.composeScript();
    commands.upkeep(model);
  }

  private static void soak(Stack stack, Writer writer, int minutes) throws Exception {
    new SqlClient(stack)
        .run(
            "iceberg",
            """
            ALTER TABLE db.orders SET ('sinter.enabled' = 'true');
            ALTER TABLE db.accounts SET ('sinter.enabled' = 'true');
            """);
    new Soak(stack, writer).run(minutes);
    writer.finish();
  }
}
