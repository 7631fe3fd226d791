package io.sinter.delta.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The JSON of actions, which are kept as trees so that fields unknown to Sinter survive. */
@Internal
public final class LogJson {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*:/");

  private LogJson() {}

  public static JsonNode parse(String text) {
    try {
      return JSON.readTree(text);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e.getOriginalMessage(), new IOException("malformed JSON"));
    }
  }

  public static String text(JsonNode node) {
    try {
      return JSON.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static ObjectNode object() {
    return JSON.createObjectNode();
  }

  public static ObjectNode object(Map<String, String> fields) {
    return JSON.valueToTree(new TreeMap<>(fields));
  }

  /** One line of a commit. */
  public static ObjectNode action(String kind, JsonNode fields) {
    return object().set(kind, fields);
  }

  public static byte[] lines(List<? extends JsonNode> actions) {
    return actions.stream()
        .map(action -> text(action) + "\n")
        .collect(Collectors.joining())
        .getBytes(StandardCharsets.UTF_8);
  }

  /** An object's fields that are not null, as text. */
  public static Map<String, String> strings(JsonNode object) {
    Map<String, String> fields = new HashMap<>();
    object.properties().stream()
        .filter(field -> !field.getValue().isNull())
        .forEach(field -> fields.put(field.getKey(), field.getValue().asText()));
    return fields;
  }

  public static List<String> list(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  static boolean hasScheme(String uri) {
    return SCHEME.matcher(uri).lookingAt();
  }

  static String decodePath(String uri) {
    return uri.indexOf('%') < 0
        ? uri
        : URLDecoder.decode(uri.replace("+", "%2B"), StandardCharsets.UTF_8);
  }
}
