package io.sinter.cli.output;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.sinter.Internal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;

/** Turns records into the JSON that commands print. */
@Internal
public final class JsonTrees {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
          // Or a DECIMAL of 100.00 would print as 1E+2.
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private JsonTrees() {}

  public static JsonNode of(Object value) {
    return JSON.valueToTree(value);
  }

  /** With no tree in between, since a result may list a million files. */
  public static void write(Object value, Writer out) {
    try {
      JSON.writeValue(out, value);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
