package io.sinter.simulation;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The manual's table of guards, and of the seed that fails without each. */
final class GuardTable {
  private static final String HEADER = "| Guard removed |";
  private static final Pattern NAME = Pattern.compile("`(\\S+)`");
  private static final Pattern SEED = Pattern.compile("-?\\d+");

  private GuardTable() {}

  /** By guard. The seed is empty where the table names none. */
  static Map<String, OptionalLong> read(Path page) throws IOException {
    List<String> rows =
        Files.readAllLines(page).stream()
            .dropWhile(line -> !line.startsWith(HEADER))
            .takeWhile(line -> line.startsWith("|"))
            .toList();
    Map<String, OptionalLong> seeds = new TreeMap<>();
    for (String row : rows) {
      String[] cells = row.split("\\|", -1);
      Matcher number = SEED.matcher(cells[2]);
      OptionalLong seed =
          number.find() ? OptionalLong.of(Long.parseLong(number.group())) : OptionalLong.empty();
      NAME.matcher(cells[1]).results().forEach(name -> seeds.put(name.group(1), seed));
    }
    return seeds;
  }
}
