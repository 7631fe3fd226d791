package io.sinter.released;

import io.sinter.actions.SinterActions;
import io.sinter.table.SinterOptions;
import io.sinter.testing.TestTable;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.iceberg.Table;
import org.apache.iceberg.actions.Action;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options of the job and of Iceberg's actions, and the keys of the configuration file. */
class ReleasedOptionsTest {
  @TempDir Path directory;

  @Test
  void options() throws Exception {
    TestTable table = TestTable.builder().at(directory);
    List<String> entries = new ArrayList<>();
    for (Field field : SinterOptions.class.getFields()) {
      if (field.get(null) instanceof ConfigOption<?> option) {
        var type =
            (Class<?>) ((ParameterizedType) field.getGenericType()).getActualTypeArguments()[0];
        entries.add(option.key() + " is a " + type.getSimpleName());
        entries.add(option.key() + " is SinterOptions." + field.getName());
        entries.add(option.key() + " defaults to " + text(option.defaultValue()));
        if (type == String.class) {
          choices(table, option).forEach(each -> entries.add(option.key() + " takes " + each));
        }
        if (isReadFromTheTable(table, option)) {
          entries.add(option.key() + " is the table property sinter." + option.key());
        }
      }
    }

    ReleasedList.named("options.txt").check(entries);
  }

  private static String text(Object value) {
    return value instanceof MemorySize size
        ? size.getBytes() + " bytes"
        : value == null ? "unset" : value.toString();
  }

  /** The refusal of a wrong value names the right ones. */
  private static List<String> choices(TestTable table, ConfigOption<?> option) {
    return listAfter(
        "expected one of ",
        CommandResult.of(List.of("--set", option.key() + "=?"), "plan", table.name().text()));
  }

  /** No option takes a blank, so one that is read from the table is reported as invalid. */
  private static boolean isReadFromTheTable(TestTable table, ConfigOption<?> option) {
    String property = "sinter." + option.key();
    table.table().updateProperties().set(property, " ").commit();
    CommandResult plan = CommandResult.of(List.of(), "plan", table.name().text());
    table.table().updateProperties().remove(property).commit();
    return plan.err().contains("Invalid value ' ' for option '" + property + "'");
  }

  /** The refusal of a wrong key names the right ones. */
  @Test
  void keysOfTheConfigurationFile() throws IOException {
    Path file = Files.writeString(directory.resolve("sinter.yaml"), "unknown: 1");

    CommandResult refusal = CommandResult.of(List.of("--config", file.toString()), "status");

    ReleasedList.named("config-keys.txt").check(listAfter("The top-level keys are ", refusal));
  }

  private static List<String> listAfter(String words, CommandResult refusal) {
    return List.of(
        StringUtils.split(StringUtils.substringAfter(refusal.errorMessage(), words), ", "));
  }

  /**
   * An action does not list its options, and some come with Iceberg's version. So this asks for
   * each one that is listed, and a new one has to be added to the list by hand.
   */
  @Test
  void optionsOfTheActions() throws IOException {
    Table table = TestTable.builder().at(directory).table();
    ReleasedList list = ReleasedList.named("action-options.txt");

    list.check(list.entries().stream().filter(entry -> isTaken(table, entry)).toList());
  }

  /** A near miss is refused before any job starts, with the name of the option that was meant. */
  private static boolean isTaken(Table table, String entry) {
    String[] words = entry.split(" ");
    try {
      Object action =
          SinterActions.class
              .getMethod(words[0], Table.class)
              .invoke(SinterActions.forPaths(), table);
      ((Action<?, ?>) action).option(words[1] + "?", "");
      ((Action<?, ?>) action).execute();
      return false;
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      return StringUtils.endsWith(e.getMessage(), "Did you mean '" + words[1] + "'?");
    }
  }
}
