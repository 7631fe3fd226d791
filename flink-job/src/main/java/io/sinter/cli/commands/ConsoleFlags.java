package io.sinter.cli.commands;

import io.sinter.console.Access;
import io.sinter.status.RemoteJob;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** Whom the console is served to. */
final class ConsoleFlags {
  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description =
          "Where the console listens. Default: 127.0.0.1. Any other needs a token in "
              + RemoteJob.TOKEN
              + ".")
  String bind = "127.0.0.1";

  @Option(
      names = "--allow-host",
      paramLabel = "NAME",
      description = "A further host name by which the console may be asked.")
  List<String> hosts = new ArrayList<>();

  Access on(int port) {
    return Access.of(bind, port, hosts);
  }
}
