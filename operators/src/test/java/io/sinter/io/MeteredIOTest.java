package io.sinter.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.UUID;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.junit.jupiter.api.Test;

class MeteredIOTest {
  private final InMemoryFileIO store = new InMemoryFileIO();

  /** All in-memory stores share their files. */
  private final String file = UUID.randomUUID().toString();

  @Test
  void readsAndWritesShareOnePace() throws IOException {
    long start = System.nanoTime();
    ByteMeter meter = new ByteMeter(ByteMeter.UNLIMITED, 100_000);
    MeteredIO io = new MeteredIO(store, meter);
    try (OutputStream out = io.newOutputFile(file).create()) {
      out.write(new byte[20_000]);
    }
    try (InputStream in = io.newInputFile(file).newStream()) {
      assertThat(in.readAllBytes()).hasSize(20_000);
    }

    assertThat(meter.bytesRead()).isEqualTo(20_000);
    assertThat(meter.bytesWritten()).isEqualTo(20_000);
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(390));
  }

  @Test
  void noByteGoesPastTheAllowance() throws IOException {
    ByteMeter meter = new ByteMeter(10, ByteMeter.UNLIMITED);
    OutputStream out = new MeteredIO(store, meter).newOutputFile(file).create();
    out.write(new byte[10]);

    assertThatThrownBy(() -> out.write(1)).hasMessageContaining("daily-budget");
    assertThat(store.newInputFile(file).getLength()).isEqualTo(meter.bytesWritten()).isEqualTo(10);
  }

  @Test
  void aCancelledMeterStopsReads() throws IOException {
    store.addFile(file, new byte[1]);
    ByteMeter meter = ByteMeter.unlimited();
    try (InputStream in = new MeteredIO(store, meter).newInputFile(file).newStream()) {
      meter.cancel();
      assertThatThrownBy(in::read).isInstanceOf(InterruptedIOException.class);
    }
  }

  @Test
  void itCannotDeleteAFileThatItDidNotCreate() {
    store.addFile(file, new byte[1]);
    new MeteredIO(store, ByteMeter.unlimited()).deleteFile(file);

    assertThat(store.fileExists(file)).isTrue();
  }
}
