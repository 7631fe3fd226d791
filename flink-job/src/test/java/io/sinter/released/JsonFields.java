package io.sinter.released;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Lists a document's fields, each as its path and its type, such as {@code .tables[].since null}.
 */
final class JsonFields {
  private JsonFields() {}

  static List<String> of(String owner, JsonNode document) {
    List<String> entries = new ArrayList<>();
    addChildren(owner + " ", document, entries);
    return entries;
  }

  private static void addChildren(String path, JsonNode node, List<String> entries) {
    if (node.isArray()) {
      node.forEach(element -> add(path + "[]", element, entries));
    } else {
      node.properties().forEach(each -> add(path + "." + each.getKey(), each.getValue(), entries));
    }
  }

  private static void add(String path, JsonNode node, List<String> entries) {
    String type = node.isIntegralNumber() ? "integer" : node.getNodeType().name();
    entries.add(path + " " + type.toLowerCase(Locale.ROOT));
    addChildren(path, node, entries);
  }
}
