package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.testing.TestTable;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users' scripts start Sinter from the build's {@code classpath} file and the jar beside it. */
class ClassPathIT {
  private static final Path TARGET = Path.of(System.getProperty("sinter.target"));

  @Test
  void itRunsTheMainClass(@TempDir Path directory) throws Exception {
    TestTable table = TestTable.builder().at(directory.resolve("table"));
    table.append(table.rows(0, 5, "v"));
    Path jar = TARGET.resolve("sinter-flink-job.jar");
    Path list = TARGET.resolve("classpath");
    assertThat(jar).as("This is a BREAK: the build must write it").isRegularFile();
    assertThat(list).as("This is a BREAK: the build must write it").isRegularFile();
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");

    Process sinter =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                jar + File.pathSeparator + Files.readString(list),
                "io.sinter.cli.Main",
                "status",
                table.name().text(),
                "--json")
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      assertThat(sinter.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      sinter.destroyForcibly();
    }

    assertThat(sinter.exitValue()).as("This is a BREAK: %s", Files.readString(err)).isZero();
    assertThat(CommandResult.parse(Files.readString(out)).at("/tables/0/debt/data_files").asInt())
        .isOne();
  }
}
