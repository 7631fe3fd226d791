package io.sinter.catalog;

import io.sinter.delta.DeltaTables;
import io.sinter.delta.log.LogStore;
import io.sinter.error.SinterException;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/** Finds the tables of either format whose directories match a pattern such as {@code /lake/*}. */
final class DirectoryPattern {
  private DirectoryPattern() {}

  static List<TableName> tables(TableName pattern, DeltaTables stores) {
    String text = pattern.text();
    int fixed = text.lastIndexOf('/', text.indexOf('*'));
    if (fixed < 1 || text.substring(0, fixed).endsWith(":/")) {
      throw SinterException.badInput(
          "Cannot list " + pattern + ": its first directory, or its bucket, must have no star");
    }
    LogStore store =
        stores
            .store(text)
            .orElseThrow(
                () ->
                    SinterException.badInput(
                        "Cannot list "
                            + pattern
                            + ": a pattern of directories works only on a local disk or on S3"));
    List<String> directories = List.of(text.substring(0, fixed));
    for (String level : StringUtils.split(text.substring(fixed), '/')) {
      TableName wanted = new TableName("/" + level);
      directories =
          directories.stream()
              .flatMap(
                  parent ->
                      store.directories(parent).stream()
                          .filter(name -> wanted.matches(new TableName("/" + name)))
                          .map(name -> parent + "/" + name))
              .toList();
    }
    return directories.stream()
        .filter(
            directory ->
                stores.exists(directory)
                    || store.tag(directory + "/metadata/version-hint.text").isPresent())
        .map(TableName::new)
        .toList();
  }
}
