package io.sinter.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sinter.catalog.CatalogConfig;
import io.sinter.error.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalDiskFileSystemTest {
  @ParameterizedTest
  @ValueSource(ints = {10, 1 << 20})
  void aFullDiskIsAnExceptionThatNamesTheFileAndLeavesNothing(int bytes, @TempDir Path directory)
      throws IOException {
    Path full = Path.of("/dev/full");
    assumeTrue(Files.isWritable(full));
    Path file = Files.createSymbolicLink(directory.resolve("v2.metadata.json"), full);
    FileIO io = new HadoopFileIO(new CatalogConfig(Map.of()).hadoop());

    assertThatThrownBy(
            () -> {
              try (OutputStream out = io.newOutputFile(file.toString()).createOrOverwrite()) {
                out.write(new byte[bytes]);
              }
            })
        .isInstanceOf(IOException.class)
        .extracting(failure -> Problem.of(failure).message())
        .isEqualTo("Cannot write " + file + ": No space left on device");

    assertThat(directory).isEmptyDirectory();
  }
}
