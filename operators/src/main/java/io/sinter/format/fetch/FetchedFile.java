package io.sinter.format.fetch;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.UnsupportedFileException;
import io.sinter.io.MeteredIO;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOSupplier;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.RangeReadable;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;

/**
 * The end of a stored file, which for a small file is all of it, and the means to read the rest.
 */
@Internal
public final class FetchedFile {
  /** Up to this size, one request for everything costs less than several for the parts. */
  private static final int WHOLE_BYTES = 4 << 20;

  private static final int TAIL_BYTES = 128 << 10;

  /** Holds the footer of most files. A larger footer takes a second request. */
  static final int FOOTER_BYTES = 16 << 10;

  private final InputFile file;
  private final long length;
  private final byte[] tail;

  private FetchedFile(InputFile file, long length, byte[] tail) {
    this.file = file;
    this.length = length;
    this.tail = tail;
  }

  /** The memory that fetching a file takes. */
  static long cost(ContentFile<?> file) {
    if (file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)) {
      return delete.contentSizeInBytes();
    }
    return file.fileSizeInBytes() <= WHOLE_BYTES ? Math.max(file.fileSizeInBytes(), 0) : TAIL_BYTES;
  }

  /** Of a deletion vector, only its own part of the Puffin file is fetched. */
  public static FetchedFile of(FileIO io, ContentFile<?> file) throws IOException {
    InputFile input = io.newInputFile(file.location());
    if (file instanceof DeleteFile delete && ContentFileUtil.isDV(delete)) {
      byte[] vector =
          request(
              input,
              delete.contentOffset(),
              SizeLimit.affordable(Math.toIntExact(cost(file)), "vector"));
      return new FetchedFile(input, vector.length, vector);
    }
    return of(input, file.fileSizeInBytes());
  }

  /** For a reader that may need no more than the footer. */
  static FetchedFile endOf(FileIO io, ContentFile<?> file) throws IOException {
    return cost(file) <= TAIL_BYTES ? of(io, file) : endOf(io.newInputFile(file.location()));
  }

  /** Whether {@link #footerOf} saves enough to be worth a second request now and then. */
  static boolean isWorthPruning(ContentFile<?> file) {
    return file.format() == FileFormat.PARQUET && file.fileSizeInBytes() > TAIL_BYTES;
  }

  /** For a reader that most likely needs no more than the footer. */
  static FetchedFile footerOf(FileIO io, ContentFile<?> file) throws IOException {
    return endOf(io.newInputFile(file.location()), FOOTER_BYTES);
  }

  /** The listed size is only a hint: manifests have been seen to understate it. */
  private static FetchedFile of(InputFile file, long listedSize) throws IOException {
    if (listedSize <= WHOLE_BYTES) {
      byte[] whole = new byte[(int) Math.max(listedSize, 0)];
      try (InputStream in = MeteredIO.prepaid(file, whole.length).newStream()) {
        // Not read(), with which Iceberg's stream for Google Cloud Storage never reports the end.
        if (in.readNBytes(whole, 0, whole.length) == whole.length && in.read(new byte[1]) < 0) {
          return new FetchedFile(file, whole.length, whole);
        }
      }
    }
    return endOf(file);
  }

  public static FetchedFile endOf(InputFile file) throws IOException {
    return endOf(file, TAIL_BYTES);
  }

  private static FetchedFile endOf(InputFile file, int bytes) throws IOException {
    long length = file.getLength();
    int size = (int) Math.min(length, bytes);
    return new FetchedFile(file, length, request(file, length - size, size));
  }

  /** Blames a file for a failure to read it, unless the failure already says what went wrong. */
  public static SinterException unreadable(String location, Exception cause) {
    if (cause instanceof UnsupportedFileException) {
      return new SinterException(
          SinterException.Code.UNSUPPORTED_FILE,
          "Set aside " + location + ": " + cause.getMessage());
    }
    return cause instanceof SinterException known
        ? known
        : new SinterException(
            SinterException.Code.UNREADABLE_FILE,
            "Cannot read " + location + ": " + Problem.cause(cause),
            cause);
  }

  /** For a file that does not have the rows that its manifest entry counts. */
  public static SinterException miscounted(ContentFile<?> file, String found) {
    return new SinterException(
        SinterException.Code.DAMAGED_TABLE,
        "The manifest counts %d rows in %s, but the file has %s"
            .formatted(file.recordCount(), file.location(), found));
  }

  /** Opens something that takes over a resource, which is closed if that fails. */
  public static <T> T orClose(Closeable resource, IOSupplier<T> opening) throws IOException {
    try {
      return opening.get();
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(resource, e::addSuppressed);
      throw e;
    }
  }

  public long length() {
    return length;
  }

  /** The bytes if they were fetched already. */
  public @Nullable ByteBuffer held(long offset, long size) {
    if (offset < 0 || size < 0 || size > length - offset) {
      throw new ParquetDecodingException("its metadata points outside its " + length + " bytes");
    }
    long start = offset - (length - tail.length);
    return start < 0 ? null : ByteBuffer.wrap(tail, (int) start, (int) size);
  }

  /** A buffer over a whole array, positioned at the bytes. Any thread may call this. */
  public ByteBuffer read(long offset, int size) throws IOException {
    ByteBuffer held = held(offset, size);
    return held != null ? held : ByteBuffer.wrap(request(file, offset, size));
  }

  /** The bytes of a deletion vector. */
  public byte[] vector() {
    return tail;
  }

  /** The file for Avro's and ORC's readers, which need not go to storage again if it is small. */
  public InputFile input() {
    return tail.length == length ? new InMemoryFile(file.location(), tail) : file;
  }

  /** It holds a connection only while its bytes flow, so any number can queue for the pool. */
  private static byte[] request(InputFile file, long offset, int size) throws IOException {
    byte[] bytes = new byte[size];
    try (SeekableInputStream in = MeteredIO.prepaid(file, size).newStream()) {
      if (size > 0 && !readAsRange(in, offset, bytes)) {
        in.seek(offset);
        if (in.readNBytes(bytes, 0, size) < size) {
          throw new EOFException("it ends before byte " + (offset + size));
        }
      }
    }
    return bytes;
  }

  /**
   * After a seek, an object store sends all the rest of the file, and the connection must be cut to
   * stop it. A range ends by itself. But only the stream resumes after a broken connection, so it
   * gets the second try.
   */
  private static boolean readAsRange(SeekableInputStream in, long offset, byte[] bytes)
      throws IOException {
    if (!(in instanceof RangeReadable ranges)) {
      return false;
    }
    try {
      ranges.readFully(offset, bytes);
      return true;
    } catch (IOException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw e;
      }
      return false;
    }
  }
}
