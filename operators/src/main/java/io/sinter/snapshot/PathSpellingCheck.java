package io.sinter.snapshot;

import io.sinter.Internal;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Notices when one file's path is spelled in two ways. */
@Internal
public final class PathSpellingCheck {
  private static final Pattern SCHEME_AND_AUTHORITY =
      Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]*:(//[^/]*)?");
  private static final Pattern SLASHES = Pattern.compile("/{2,}");

  private PathSpellingCheck() {}

  /**
   * Refuses a position delete whose target is a live file under another spelling. Some engines
   * apply such a delete and others do not, so no rewrite could keep the rows of both.
   */
  public static void checkSpelling(Collection<String> targets, Set<String> live) {
    List<String> unmatched = targets.stream().filter(path -> !live.contains(path)).toList();
    if (unmatched.isEmpty()) {
      return;
    }
    Map<String, String> byName = new HashMap<>();
    unmatched.forEach(path -> byName.put(name(path), path));
    for (String path : live) {
      if (byName.containsKey(name(path))) {
        unmatched.forEach(target -> checkDistinct(target, path));
      }
    }
  }

  private static void checkDistinct(String target, String live) {
    if (name(target).equals(name(live)) && bare(target).equals(bare(live))) {
      throw new SinterException(
          Code.DAMAGED_TABLE,
          ("A position delete names %s, which the manifests spell %s. Engines disagree on whether"
                  + " it applies; rewrite the file with the engine that wrote the delete.")
              .formatted(target, live));
    }
  }

  private static String name(String location) {
    return decode(location.substring(location.lastIndexOf('/') + 1));
  }

  /** Without scheme, authority, doubled slashes and escapes. */
  static String bare(String location) {
    Matcher prefix = SCHEME_AND_AUTHORITY.matcher(location);
    String path = prefix.lookingAt() ? location.substring(prefix.end()) : location;
    return decode(path.contains("//") ? SLASHES.matcher(path).replaceAll("/") : path);
  }

  private static String decode(String text) {
    try {
      return text.indexOf('%') < 0
          ? text
          : URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notAnEscape) {
      return text;
    }
  }
}
