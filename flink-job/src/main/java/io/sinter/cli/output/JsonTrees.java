package io.sinter.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.sinter.Internal;

/** Turns records into the JSON that commands print. */
@Internal
public final class JsonTrees {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          // Or a DECIMAL of 100.00 would print as 1E+2.
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private JsonTrees() {}

  public static JsonNode of(Object value) {
    return JSON.valueToTree(value);
  }
}
