package io.sinter.error;

import io.sinter.Internal;
import java.util.Map;
import java.util.regex.Pattern;

/** Takes credentials out of text that libraries wrote, before it is shown or stored. */
@Internal
public final class Secrets {
  private static final String NAMES =
      "password|passwd|pwd|secret|token|credential|signature|access[-._]?key|account[-._]?key"
          + "|api[-._]?key|authorization|connection-string";
  private static final Pattern SECRET_KEY = Pattern.compile("(?i)" + NAMES);
  private static final Pattern USER_INFO = Pattern.compile("(://[^/\\s:@]{0,256}:)[^/\\s]+@");
  private static final Pattern PARAMETER =
      Pattern.compile("(?i)((?:" + NAMES + ")[\\w.-]{0,32}=)[^&;\\s]+");
  private static final String MASK = "****";

  /** Masking a shorter value would shred the message, and show the value by its gaps. */
  private static final int MIN_LENGTH = 4;

  private Secrets() {}

  /** Masks passwords in URIs, and the values of those properties whose keys suggest a secret. */
  public static String redact(String text, Map<String, String> properties) {
    String result = text;
    for (Map.Entry<String, String> property : properties.entrySet()) {
      if (SECRET_KEY.matcher(property.getKey()).find()) {
        // An OAuth credential is "id:secret". The id is no secret, and may well be "sinter".
        String secret =
            property.getKey().equals("credential")
                ? property.getValue().replaceFirst("^[^:]*:", "")
                : property.getValue();
        for (String part : secret.split(":", -1)) {
          result = part.length() < MIN_LENGTH ? result : result.replace(part, MASK);
        }
      }
    }
    result = USER_INFO.matcher(result).replaceAll("$1" + MASK + "@");
    return PARAMETER.matcher(result).replaceAll("$1" + MASK);
  }
}
