package io.sinter.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.sinter.format.fetch.FetchedFile;
import io.sinter.io.ByteMeter;
import io.sinter.io.MeteredIO;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What reading costs an object store, where all tables share a few connections. */
class FetchedFileTest {
  private static final int LARGE = 5 << 20;
  private static final int TAIL = 128 << 10;

  private final List<String> requests = new ArrayList<>();
  private final AtomicInteger connections = new AtomicInteger();
  private byte[] bytes;
  private boolean rangesBreak;

  private FetchedFile fetch(int size, ByteMeter meter) throws IOException {
    bytes = new byte[size];
    new Random(1).nextBytes(bytes);
    return FetchedFile.of(
        new MeteredIO(new Store(), meter),
        ParquetStore.describe("a.parquet", size, new Metrics(1L), null));
  }

  @Test
  void partsOfALargeFileAreAskedForAsRangesAndMetered() throws IOException {
    ByteMeter meter = ByteMeter.unlimited();

    assertThat(fetch(LARGE, meter).read(7, 100)).isEqualTo(ByteBuffer.wrap(bytes, 7, 100));

    assertThat(requests).containsExactly(TAIL + " from " + (LARGE - TAIL), "100 from 7");
    assertThat(meter.bytesRead()).isEqualTo(TAIL + 100);
    assertThat(connections).hasValue(0);
  }

  @Test
  void aSmallFileIsFetchedOnce() throws IOException {
    ByteMeter meter = ByteMeter.unlimited();

    assertThat(fetch(10_000, meter).read(0, 10_000)).isEqualTo(ByteBuffer.wrap(bytes));

    assertThat(requests).isEmpty();
    assertThat(meter.bytesRead()).isEqualTo(10_000);
  }

  @Test
  void aRangeThatBreaksOffIsReadAgainAsAStream() throws IOException {
    FetchedFile file = fetch(LARGE, ByteMeter.unlimited());
    rangesBreak = true;

    assertThat(file.read(7, 100)).isEqualTo(ByteBuffer.wrap(bytes, 7, 100));

    assertThat(requests).endsWith("100 from 7", "all from 7");
    assertThat(connections).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {10_000, LARGE})
  void aReadThatWaitsForItsPaceHoldsNoConnection(int size) {
    FutureTask<FetchedFile> read =
        new FutureTask<>(() -> fetch(size, new ByteMeter(ByteMeter.UNLIMITED, 1)));
    Thread reader = new Thread(read);
    reader.start();
    await().pollDelay(Duration.ZERO).until(() -> reader.getState() == Thread.State.TIMED_WAITING);
    int held = connections.get();
    reader.interrupt();

    assertThat(held).isZero();
    assertThatThrownBy(read::get)
        .hasCauseInstanceOf(InterruptedIOException.class)
        .hasMessageContaining("Cancelled");
  }

  /** Has one file. */
  private final class Store implements FileIO, InputFile {
    private static final long serialVersionUID = 1L;

    @Override
    public InputFile newInputFile(String path) {
      return this;
    }

    @Override
    public OutputFile newOutputFile(String path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void deleteFile(String path) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long getLength() {
      return bytes.length;
    }

    @Override
    public SeekableInputStream newStream() {
      connections.incrementAndGet();
      return new Stream();
    }

    @Override
    public String location() {
      return "a.parquet";
    }

    @Override
    public boolean exists() {
      return true;
    }
  }

  private final class Stream extends SeekableInputStream implements RangeReadable {
    private int position;

    @Override
    public void readFully(long from, byte[] out, int start, int length) throws IOException {
      requests.add(length + " from " + from);
      if (rangesBreak) {
        throw new SocketException("Connection reset");
      }
      System.arraycopy(bytes, (int) from, out, start, length);
    }

    @Override
    public int readTail(byte[] out, int start, int length) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long to) {
      requests.add("all from " + to);
      position = (int) to;
    }

    @Override
    public int read() {
      // As Iceberg's stream for Google Cloud Storage, which never reports the end here.
      return position < bytes.length ? bytes[position++] & 0xFF : 0;
    }

    @Override
    public int read(byte[] out, int start, int length) {
      int count = Math.min(length, bytes.length - position);
      System.arraycopy(bytes, position, out, start, count);
      position += count;
      return count == 0 && length > 0 ? -1 : count;
    }

    @Override
    public void close() {
      connections.decrementAndGet();
    }
  }
}
