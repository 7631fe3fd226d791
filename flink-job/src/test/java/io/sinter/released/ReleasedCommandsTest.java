package io.sinter.released;

import io.sinter.error.SinterException;
import io.sinter.format.check.FileFinding;
import io.sinter.plan.Plan;
import io.sinter.schedule.status.TableHealth;
import io.sinter.task.TaskKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/** The command line's grammar, and the fixed words that its output has as values. */
class ReleasedCommandsTest {
  @Test
  void commandsFlagsAndParameters() throws Exception {
    List<String> entries = new ArrayList<>();
    for (Class<?> type : ProductClasses.all()) {
      Command command = type.getAnnotation(Command.class);
      if (command != null && command.name().equals("sinter")) {
        describe("sinter", new CommandLine(type).getCommandSpec(), entries);
      }
    }

    ReleasedList.named("commands.txt").check(entries);
  }

  /** One entry says what is required, since one more required argument breaks every caller. */
  private static void describe(String name, CommandSpec command, List<String> entries) {
    List<String> required = new ArrayList<>();
    for (OptionSpec option : command.options()) {
      Stream.of(option.names()).forEach(flag -> entries.add(name + " " + flag + value(option)));
      if (option.required()) {
        required.add(option.longestName());
      }
    }
    for (PositionalParamSpec parameter : command.positionalParameters()) {
      String position = "$" + (parameter.index().min() + 1);
      entries.add(name + " " + position + value(parameter));
      if (parameter.required()) {
        required.add(position);
      }
    }
    entries.add(name + " requires " + required.stream().sorted().toList());
    command
        .subcommands()
        .forEach((word, each) -> describe(name + " " + word, each.getCommandSpec(), entries));
  }

  private static String value(ArgSpec argument) {
    if (argument.arity().max() == 0) {
      return "";
    }
    String type =
        switch (argument.auxiliaryTypes()[0].getSimpleName()) {
          case "int", "Integer", "long", "Long" -> "integer";
          case "double", "Double" -> "number";
          default -> "text";
        };
    Object initial = argument.isMultiValue() ? null : argument.initialValue();
    return " <%s>%s%s"
        .formatted(
            type,
            argument.isMultiValue() ? "..." : "",
            initial == null || argument.required() ? "" : " = " + initial);
  }

  @Test
  void errorCodes() throws IOException {
    ReleasedList.named("error-codes.txt")
        .check(
            Stream.of(SinterException.Code.values())
                .map(
                    code -> code.label() + " blames the " + (code.blamesInput() ? "input" : "work"))
                .toList());
  }

  @Test
  void enumeratedValues() throws IOException {
    List<String> entries = new ArrayList<>();
    Stream.of(TableHealth.State.values()).forEach(each -> entries.add("state " + each.label()));
    Stream.of(TaskKind.values()).forEach(each -> entries.add("kind " + each.label()));
    Stream.of(FileFinding.Fault.values()).forEach(each -> entries.add("fault " + each.label()));
    Stream.of(Plan.Cause.values())
        .map(each -> each.name().toLowerCase(Locale.ROOT).replace('_', '-'))
        .forEach(label -> entries.add("cause " + label));

    ReleasedList.named("json-values.txt").check(entries);
  }
}
