package io.sinter.delta.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import java.util.List;
import java.util.stream.Stream;

/**
 * An {@code add} or a {@code remove}. It is kept as text, which takes a fifth of the memory.
 *
 * @param key its path and deletion vector, by which the log tells logical files apart
 */
@Internal
public record FileAction(Key key, String json) {
  /**
   * A logical file.
   *
   * @param path decoded, and not resolved
   * @param vector empty if it has no deletion vector
   */
  public record Key(String path, String vector) {
    public static Key of(JsonNode action) {
      JsonNode vector = action.path("deletionVector");
      String id = vector.path("storageType").asText("") + vector.path("pathOrInlineDv").asText("");
      return new Key(
          LogJson.decodePath(action.required("path").asText()),
          vector.hasNonNull("offset") ? id + "@" + vector.path("offset").asLong() : id);
    }
  }

  public static FileAction of(JsonNode action) {
    return new FileAction(Key.of(action), LogJson.text(action));
  }

  /** A copy, for the caller to change. */
  public ObjectNode fields() {
    return (ObjectNode) LogJson.parse(json);
  }

  public boolean hasVector() {
    return !key.vector().isEmpty();
  }

  /** The data file, and the file of its deletion vector if that has one. */
  public List<String> locations(LogDirectory log) {
    JsonNode fields = fields();
    return Stream.concat(
            Stream.of(log.resolve(fields.path("path").asText())),
            VectorDescriptor.of(fields).flatMap(vector -> vector.file(log)).stream())
        .toList();
  }
}
