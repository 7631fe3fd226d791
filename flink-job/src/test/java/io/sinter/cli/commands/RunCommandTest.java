package io.sinter.cli.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.catalog.TableName;
import io.sinter.error.SinterException;
import java.io.IOError;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class RunCommandTest {
  @Test
  @Timeout(60)
  void aTableThatHangsOrThrowsAnErrorDoesNotKeepTheJobFromStarting() throws Exception {
    CompletableFuture<Void> answer = new CompletableFuture<>();
    List<TableName> names = Stream.of("db.hangs", "db.errs").map(TableName::parse).toList();

    List<SinterException> failures =
        RunCommand.failuresWithin(
            Duration.ofMillis(200),
            names,
            name -> {
              if (name.text().equals("db.hangs")) {
                answer.join();
              }
              throw new IOError(new IOException("Input/output error"));
            });

    answer.complete(null);
    assertThat(failures).isEmpty();
  }
}
