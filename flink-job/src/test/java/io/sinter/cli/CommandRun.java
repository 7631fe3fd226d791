package io.sinter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.commons.lang3.ArrayUtils;

/** One run of the command line: its exit code, and what it printed. */
record CommandRun(int code, String out, String err) {
  static CommandRun of(String... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int code = Main.run(new PrintWriter(out, true), new PrintWriter(err, true), args);
    return new CommandRun(code, out.toString(), err.toString());
  }

  static CommandRun of(String[] args, String... more) {
    return of(ArrayUtils.addAll(args, more));
  }

  JsonNode json() throws IOException {
    assertThat(out).hasLineCount(1);
    return new ObjectMapper().readTree(out);
  }

  CommandRun assertDone() {
    assertThat(code).as(err).isZero();
    return this;
  }

  void assertRefused(String... cause) {
    assertThat(err).hasLineCount(1).startsWith("sinter: ").contains(cause);
    assertThat(code).as(err).isEqualTo(2);
  }
}
