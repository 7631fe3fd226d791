package io.sinter.io;

import io.sinter.Internal;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/**
 * A location in parts, so that its spellings compare equal.
 *
 * @param scheme empty if the location has none
 * @param authority empty if the location has none
 * @param path absolute, with no empty, {@code .} or {@code ..} segment
 */
@Internal
public record NormalizedLocation(String scheme, String authority, String path) {
  private static final Pattern PARTS =
      Pattern.compile("(?s)(?:([A-Za-z][A-Za-z0-9+.-]*):(?=/))?(.*)");
  private static final Map<String, String> SAME_SCHEMES =
      Map.of("s3a", "s3", "s3n", "s3", "abfss", "abfs", "wasbs", "wasb");

  public static NormalizedLocation of(String location) {
    Matcher parts = PARTS.matcher(location);
    if (!parts.matches() || parts.group(1) == null) {
      String base = location.startsWith("/") ? "" : Path.of("").toAbsolutePath() + "/";
      return new NormalizedLocation("", "", normalize(base + location));
    }
    String scheme = parts.group(1).toLowerCase(Locale.ROOT);
    String rest = parts.group(2);
    String authority =
        rest.startsWith("//") ? StringUtils.substringBefore(rest.substring(2), "/") : "";
    String path = rest.startsWith("//") ? rest.substring(2 + authority.length()) : rest;
    return new NormalizedLocation(
        SAME_SCHEMES.getOrDefault(scheme, scheme), authority, normalize(path));
  }

  private static String normalize(String path) {
    Deque<String> segments = new ArrayDeque<>();
    for (String segment : StringUtils.split(path, '/')) {
      if (segment.equals("..")) {
        segments.pollLast();
      } else if (!segment.equals(".")) {
        segments.add(segment);
      }
    }
    return "/" + String.join("/", segments);
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  public NormalizedLocation parent() {
    return new NormalizedLocation(scheme, authority, normalize(path + "/.."));
  }

  public boolean isLocal() {
    return scheme.isEmpty() || scheme.equals("file");
  }

  /** A location without a scheme or an authority takes its reader's, so it may be on any store. */
  public boolean mayShareStoreWith(NormalizedLocation other) {
    return agree(scheme, other.scheme) && agree(authority, other.authority);
  }

  private static boolean agree(String first, String second) {
    return first.isEmpty() || second.isEmpty() || first.equals(second);
  }

  /** Whether this lies below the directory: {@code /t2/x} is not inside {@code /t}. */
  public boolean isInside(NormalizedLocation directory) {
    return mayShareStoreWith(directory)
        && (directory.isRoot() ? !isRoot() : path.startsWith(directory.path + "/"));
  }

  /** Whether this is a whole bucket or file system. */
  public boolean isRoot() {
    return path.equals("/");
  }

  public boolean isSame(NormalizedLocation other) {
    return mayShareStoreWith(other) && path.equals(other.path);
  }

  /** With the links of a local path followed, as far as it exists. */
  public NormalizedLocation real() {
    try {
      return isLocal()
          ? new NormalizedLocation(scheme, authority, Path.of(path).toRealPath().toString())
          : this;
    } catch (IOException | InvalidPathException absent) {
      return this;
    }
  }

  /** Engines differ in whether, and how often, they escape a path. */
  public static String unescape(String text) {
    try {
      String plain =
          text.indexOf('%') < 0
              ? text
              : URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
      return plain.equals(text) ? text : unescape(plain);
    } catch (IllegalArgumentException notAnEscape) {
      return text;
    }
  }
}
