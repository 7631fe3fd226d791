package io.sinter.catalog;

import io.sinter.Internal;
import io.sinter.delta.log.LogDirectory;
import io.sinter.error.SinterException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * {@code db.table} in the catalog, a table's directory, or a pattern such as {@code db.*} or {@code
 * /lake/*}.
 */
@Internal
public record TableName(String text) implements Serializable {
  private static final int MAX_LENGTH = 4096;

  /** Reads what a user typed. A relative directory is made absolute, so that any host finds it. */
  public static TableName parse(String typed) {
    String text = typed.strip();
    if (text.isEmpty() || text.length() > MAX_LENGTH || text.indexOf(0) >= 0) {
      throw SinterException.badInput(
          "A table name must have 1 to " + MAX_LENGTH + " characters: db.table, or a directory");
    }
    if (text.matches("(?is)delta\\.`[^`]*/[^`]*`")) {
      return parse(StringUtils.substringBetween(text, "`"));
    } else if (text.contains(":/")) {
      return new TableName(StringUtils.stripEnd(text, "/"));
    }
    if (text.contains("/")
        || Stream.of("metadata", LogDirectory.NAME)
            .anyMatch(inside -> Files.isDirectory(Path.of(text, inside)))) {
      return new TableName(Path.of(text).toAbsolutePath().normalize().toString());
    }
    String name = text.replace("`", "");
    boolean blankPart = Arrays.stream(name.split("\\.", -1)).anyMatch(String::isBlank);
    if (blankPart || !(name.contains(".") || name.equals("*"))) {
      throw SinterException.badInput(
          "Cannot find table " + text + ": name it as db.table, or give its directory");
    }
    return new TableName(name);
  }

  public static TableName of(TableIdentifier identifier) {
    return new TableName(identifier.toString());
  }

  public boolean isPath() {
    return text.contains("/");
  }

  public boolean isPattern() {
    return text.contains("*");
  }

  public TableIdentifier identifier() {
    return TableIdentifier.parse(text);
  }

  /**
   * Whether this names the other table. A star stands for any run of characters, which in a
   * directory is within one level.
   */
  public boolean matches(TableName other) {
    if (!isPattern()) {
      return equals(other);
    }
    String regex =
        Arrays.stream(text.split("\\*+", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(isPath() ? "[^/]*" : ".*"));
    return other.text.matches(regex);
  }

  @Override
  public String toString() {
    return text;
  }
}
