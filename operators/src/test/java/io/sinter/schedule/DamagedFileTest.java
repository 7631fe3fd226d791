package io.sinter.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.schedule.status.TableHealth.State;
import io.sinter.testing.HookedIO.Access;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In the continuous job, a missing or corrupt file stops only itself. */
class DamagedFileTest extends HookedTable {

  private Path firstFile() {
    append(6);
    return Path.of(table.dataFiles().get(0).location());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLostFileIsReportedUntilItIsRestored(boolean missing) throws IOException {
    Path file = firstFile();
    byte[] bytes = Files.readAllBytes(file);
    Files.delete(file);
    if (!missing) {
      Files.write(file, Arrays.copyOf(bytes, 100));
    }

    assertThat(work()).hasSize(2);
    assertThat(rowsPerFile()).containsExactly(50L, 250L, 300L);
    ahead = ahead.plusDays(1);
    assertThat(work()).isEmpty();
    assertThat(lastError())
        .startsWith(
            "unreadable-file: Cannot read "
                + file
                + ": it is "
                + (missing ? "missing" : "truncated"));
    assertThat(health().state()).isEqualTo(State.FAILING);
    assertThat(stats.isFailing()).isTrue();

    Files.write(file, bytes);
    ahead = ahead.plusMinutes(10);
    work();
    assertThat(lastError()).isEqualTo("none");
    assertThat(stats.isFailing()).isFalse();
    assertThat(table.head().ids()).hasSize(600);
  }

  @Test
  void aMissingDeleteFileHoldsBackOnlyTheFilesUnderIt() throws IOException {
    append(1);
    Files.delete(Path.of(table.deleteByEquality(0).get(0).location()));
    append(5);

    work();

    assertThat(rowsPerFile()).containsExactly(50L, 250L, 300L);
    assertThat(table.deleteFiles()).hasSize(1);
    assertThat(lastError()).startsWith("unreadable-file: ");
  }

  @Test
  void corruptPagesAreBelievedTheSecondTime() throws IOException {
    Path file = firstFile();
    byte[] bytes = Files.readAllBytes(file);
    byte[] corrupt = bytes.clone();
    Arrays.fill(corrupt, 4, 60, (byte) 0x7f);
    Files.write(file, corrupt);
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));

    work();
    assertThat(stats.setAsideFiles()).isZero();
    ahead = ahead.plusMinutes(1);
    work();
    assertThat(rowsPerFile()).containsExactly(50L, 250L, 300L);
    assertThat(lastError()).startsWith("unreadable-file: Cannot read " + file);

    Files.write(file, bytes);
    set("min-input-files", "2");
    work();
    assertThat(rowsPerFile()).containsExactly(300L, 300L);
    assertThat(lastError()).isEqualTo("none");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, Integer.MAX_VALUE})
  void aStoreThatFailsSetsNothingAside(int failures) {
    String file = firstFile().toString();
    AtomicInteger left = new AtomicInteger(failures);
    storage =
        (access, location) -> {
          if (access == Access.READ && location.equals(file) && left.getAndDecrement() > 0) {
            throw new UncheckedIOException(new IOException("Slow down"));
          }
        };

    for (int attempt = 0; attempt < 3; attempt++) {
      work();
      assertThat(stats.setAsideFiles()).isZero();
      ahead = ahead.plusMinutes(10);
    }
    left.set(0);
    work();

    assertThat(rowsPerFile()).containsExactly(300L, 300L);
  }

  @Test
  void aRequestDoesTheRestAndThenFails() throws IOException {
    Path file = firstFile();
    Files.delete(file);
    set("request.now", "compact");

    work();

    assertThat(rowsPerFile()).containsExactly(50L, 250L, 300L);
    assertThat(lastRequest("result")).isEqualTo("failed");
    assertThat(lastRequest("error")).contains(file.toString());
  }
}
