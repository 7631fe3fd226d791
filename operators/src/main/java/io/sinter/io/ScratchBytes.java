package io.sinter.io;

import io.sinter.Internal;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/** Bytes on their way to the committer: in the record if they are few, or else in a file. */
@Internal
public final class ScratchBytes implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final long MAX_INLINE_BYTES = 256 * 1024;
  private static final int BUFFER_BYTES = 64 * 1024;

  public static final ScratchBytes NONE = new ScratchBytes(new byte[0], null);

  private final byte[] inline;
  private final @Nullable String location;

  private ScratchBytes(byte[] inline, @Nullable String location) {
    this.inline = inline;
    this.location = location;
  }

  /** Keeps what the content writes, which is about {@code size} bytes. */
  public static ScratchBytes write(
      long size, Supplier<OutputFile> spill, IOConsumer<DataOutputStream> content) {
    OutputFile file = size > MAX_INLINE_BYTES ? spill.get() : null;
    ByteArrayOutputStream inline = new ByteArrayOutputStream();
    try (DataOutputStream out =
        new DataOutputStream(
            file == null ? inline : new BufferedOutputStream(file.create(), BUFFER_BYTES))) {
      content.accept(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ScratchBytes(inline.toByteArray(), file == null ? null : file.location());
  }

  /** Unbuffered. That of a file is a {@code SeekableInputStream}. */
  public InputStream open(FileIO io) {
    return location == null
        ? new ByteArrayInputStream(inline)
        : io.newInputFile(location).newStream();
  }

  /** The file that holds them, which is of no use once the task is settled. */
  public Optional<String> location() {
    return Optional.ofNullable(location);
  }
}
