package io.sinter.released;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.metrics.CharacterFilter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** What the running product has printed, stored and exported, as entries of the released lists. */
record Observations(
    Set<String> jsonFields,
    Set<String> exitCodes,
    Set<String> metrics,
    Set<String> properties,
    Set<String> receipts) {
  private static final String PREFIX = "sinter.";

  Observations() {
    this(new HashSet<>(), new HashSet<>(), new HashSet<>(), new HashSet<>(), new HashSet<>());
  }

  void command(String name, CommandResult result) {
    jsonFields.addAll(JsonFields.of(name, result.json()));
    String error = result.json().at("/error/code").asText();
    exitCodes.add(name + " exits " + result.code() + (error.isEmpty() ? "" : " with " + error));
  }

  void request(String text, JsonNode result) {
    String outcome = result.path("result").asText();
    properties.add("sinter.last-request .result = " + outcome);
    if (!outcome.equals("failed")) {
      properties.add("sinter.request.<id> = " + text);
    }
  }

  /** Takes the properties that the test did not set itself. */
  void properties(Table table, Set<String> own) {
    table
        .properties()
        .forEach(
            (key, value) -> {
              if (key.startsWith(PREFIX) && !own.contains(key)) {
                properties.add(key);
                if (value.startsWith("{")) {
                  properties.addAll(JsonFields.of(key, CommandResult.parse(value)));
                }
              }
            });
  }

  void receipts(Table table) {
    for (Snapshot snapshot : table.snapshots()) {
      snapshot
          .summary()
          .forEach(
              (key, value) -> {
                if (key.startsWith(PREFIX)) {
                  receipts.add(key.equals("sinter.operation") ? key + " = " + value : key);
                }
              });
    }
  }

  /** Of the labels that Flink's own metrics have too, only two have values that Sinter chooses. */
  void metrics(Map<MetricGroup, Map<String, Metric>> groups) {
    Map<Boolean, List<MetricGroup>> own =
        groups.keySet().stream()
            .collect(Collectors.partitioningBy(group -> (scope(group) + ".").contains(".sinter.")));
    Set<String> flinkLabels = new HashSet<>();
    own.get(false).forEach(group -> flinkLabels.addAll(group.getAllVariables().keySet()));
    flinkLabels.removeAll(Set.of("<job_name>", "<operator_name>"));
    for (MetricGroup group : own.get(true)) {
      groups
          .get(group)
          .forEach(
              (name, metric) ->
                  metrics.add(scope(group) + "." + name + " " + metric.getMetricType()));
      group.getAllVariables().entrySet().stream()
          .filter(label -> !flinkLabels.contains(label.getKey()))
          .forEach(label -> metrics.add(scope(group) + " has the label " + label));
    }
  }

  private static String scope(MetricGroup group) {
    return ((AbstractMetricGroup<?>) group).getLogicalScope(CharacterFilter.NO_OP_FILTER);
  }
}
