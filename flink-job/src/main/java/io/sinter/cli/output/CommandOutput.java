package io.sinter.cli.output;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.error.Problem;
import java.io.PrintWriter;
import java.util.List;

/** Results go to stdout, as text or as one JSON object; warnings and errors go to stderr. */
@Internal
public record CommandOutput(PrintWriter out, PrintWriter err, boolean json) {
  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Prints a command's result in the form that was asked for, and returns exit code 0. */
  public int result(ObjectNode fields, List<String> lines) {
    if (json) {
      out.println(fields);
    } else {
      lines.forEach(line -> out.println(printable(line)));
    }
    out.flush();
    return 0;
  }

  /** A line about work under way, which stays out of the JSON's way. */
  public void progress(String line) {
    (json ? err : out).println(printable(line));
  }

  public void warn(String message) {
    err.println("warning: " + printable(message));
  }

  public int fail(Problem problem) {
    return fail(problem, object());
  }

  /** Prints the one message, with what was achieved all the same, and returns the exit code. */
  public int fail(Problem problem, ObjectNode fields) {
    return fail(problem, fields, List.of());
  }

  /** The same, with lines that show as text what the fields do. */
  public int fail(Problem problem, ObjectNode fields, List<String> lines) {
    fields.putObject("error").put("code", problem.code().label()).put("message", problem.message());
    result(fields, lines);
    err.println("sinter: " + printable(problem.message()));
    err.flush();
    return problem.code().blamesInput() ? 2 : 1;
  }

  /** Names and values come from tables, and must not steer the terminal. */
  private static String printable(String line) {
    return line.replaceAll("\\p{Cc}", "?");
  }
}
