package com.example;

import io.sinter.Sinter;
import io.sinter.actions.SinterActions;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** {@code Compact WAREHOUSE job|action}: compacts the table of {@link Orders} through the API. */
public final class Compact {
  private static final Map<String, String> LOOPBACK =
      Map.of(
          "rest.bind-address", "127.0.0.1",
          "jobmanager.bind-host", "127.0.0.1",
          "taskmanager.bind-host", "127.0.0.1");

  private Compact() {}

  public static void main(String[] args) throws Exception {
    String warehouse = args[0];
    Map<String, String> catalog = Map.of("catalog-type", "hadoop", "warehouse", warehouse);
    switch (args[1]) {
      case "job" -> {
        StreamExecutionEnvironment env =
            StreamExecutionEnvironment.getExecutionEnvironment(Configuration.fromMap(LOOPBACK));
        Sinter.forCatalog(catalog).tables("db.orders").parallelism(2).attachOnePass(env);
        env.execute();
      }
      case "action" ->
          SinterActions.forCatalog(catalog)
              .rewriteDataFiles(Orders.catalog(warehouse).loadTable(Orders.NAME))
              .execute();
      default -> throw new IllegalArgumentException("Unknown way to compact: " + args[1]);
    }
  }
}
