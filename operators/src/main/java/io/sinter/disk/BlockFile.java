package io.sinter.disk;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.sinter.Internal;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;

/**
 * Numbered blocks of bytes in a local file, each with a checksum. Where they lie is kept in memory,
 * so the file is of no use to another process.
 */
@Internal
public final class BlockFile {
  static final int CHECKSUM_BYTES = Integer.BYTES;

  private final Path path;

  /** In each checksum, with the block's number, so that a sound block from elsewhere fails too. */
  private final int salt;

  /** Where each block starts, and then where the last one ends. */
  private final long[] offsets;

  private BlockFile(Path path, int salt, long[] offsets) {
    this.path = path;
    this.salt = salt;
    this.offsets = offsets;
  }

  /** A new file in the directory, which stays until it is deleted. */
  static Writer create(Path directory) throws IOException {
    Path path = Files.createTempFile(directory, "keys-", "");
    return new Writer(path, FileChannel.open(path, WRITE));
  }

  /** A new file that only its writer can read, and that goes with the writer or the process. */
  static Writer temporary(Path directory) throws IOException {
    Path path = Files.createTempFile(directory, "sinter-spill-", "");
    return new Writer(path, FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE));
  }

  long length() {
    return offsets[offsets.length - 1];
  }

  Path path() {
    return path;
  }

  public Reader open() throws IOException {
    return new Reader(FileChannel.open(path, READ));
  }

  private static int checksum(byte[] bytes, int length, int salt, int block) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue() ^ (salt + block);
  }

  /** Appends blocks. */
  public static final class Writer implements Closeable {
    private static final int BUFFER_BYTES = 64 << 10;

    private final Path path;
    private final FileChannel channel;
    private final DataOutputStream out;
    private final int salt = ThreadLocalRandom.current().nextInt();
    private long[] offsets = new long[16];
    private int blocks;

    private Writer(Path path, FileChannel channel) {
      this.path = path;
      this.channel = channel;
      this.out =
          new DataOutputStream(
              new BufferedOutputStream(Channels.newOutputStream(channel), BUFFER_BYTES));
    }

    /** How many blocks there are, which is the number of the next. */
    public int blocks() {
      return blocks;
    }

    public void append(byte[] bytes, int length) throws IOException {
      out.write(bytes, 0, length);
      out.writeInt(checksum(bytes, length, salt, blocks));
      if (blocks + 1 == offsets.length) {
        offsets = Arrays.copyOf(offsets, 2 * offsets.length);
      }
      offsets[blocks + 1] = offsets[blocks] + length + CHECKSUM_BYTES;
      blocks++;
    }

    Path path() {
      return path;
    }

    BlockFile finish() throws IOException {
      out.flush();
      return new BlockFile(path, salt, Arrays.copyOf(offsets, blocks + 1));
    }

    /** Finishes a temporary file, and reads it until this writer is closed. */
    Reader read() throws IOException {
      return finish().new Reader(channel);
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(channel);
    }
  }

  /** Reads blocks in any order. */
  public final class Reader implements Closeable {
    private final FileChannel channel;

    private Reader(FileChannel channel) {
      this.channel = channel;
    }

    /** Returns the block from the start of an array: that of the spare buffer, if it fits. */
    @SuppressWarnings("ByteBufferBackingArray") // Only whole heap buffers are used.
    public ByteBuffer read(int block, ByteBuffer spare) throws IOException {
      int size = (int) (offsets[block + 1] - offsets[block]);
      ByteBuffer buffer = spare.capacity() < size ? ByteBuffer.allocate(size) : spare;
      buffer.clear().limit(size);
      while (buffer.hasRemaining()) {
        if (channel.read(buffer, offsets[block] + buffer.position()) < 0) {
          throw new EOFException(path + " is cut short");
        }
      }
      int length = size - CHECKSUM_BYTES;
      if (buffer.getInt(length) != checksum(buffer.array(), length, salt, block)) {
        throw new IOException("Block " + block + " of " + path + " fails its checksum");
      }
      return buffer.position(0).limit(length);
    }

    @Override
    public void close() {
      IOUtils.closeQuietly(channel);
    }
  }
}
