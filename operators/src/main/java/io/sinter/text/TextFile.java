package io.sinter.text;

import io.sinter.Internal;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.input.BOMInputStream;

/** Reads text that a person wrote: UTF-8, or UTF-16 with a byte-order mark, of bounded size. */
@Internal
public final class TextFile {
  private TextFile() {}

  /**
   * Reads a file whole.
   *
   * @param what names the file in a refusal, such as "traffic file reads.csv"
   */
  public static String read(Path file, String what, int maxBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, what, maxBytes);
    } catch (IOException failure) {
      throw unreadable(what, failure);
    }
  }

  public static String read(InputStream in, String what, int maxBytes) {
    try {
      byte[] bytes = in.readNBytes(maxBytes + 1);
      if (bytes.length > maxBytes) {
        throw refusal(
            what, "it is over the limit of " + FileUtils.byteCountToDisplaySize(maxBytes));
      }
      BOMInputStream marked =
          BOMInputStream.builder()
              .setInputStream(new ByteArrayInputStream(bytes))
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      Charset charset =
          Charset.forName(Objects.requireNonNullElse(marked.getBOMCharsetName(), "UTF-8"));
      String text = charset.newDecoder().decode(ByteBuffer.wrap(marked.readAllBytes())).toString();
      if (text.indexOf(0) >= 0) {
        throw new CharacterCodingException();
      }
      return text;
    } catch (IOException failure) {
      throw unreadable(what, failure);
    }
  }

  public static SinterException unreadable(String what, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return refusal(what, "it does not exist");
    } else if (failure instanceof AccessDeniedException) {
      return refusal(what, "permission denied");
    } else if (failure instanceof CharacterCodingException) {
      return refusal(what, "it is not UTF-8 text. Save it as UTF-8");
    }
    return refusal(what, Problem.cause(failure));
  }

  public static SinterException refusal(String what, String cause) {
    return SinterException.badInput("Cannot read " + what + ": " + cause);
  }

  public static SinterException refusal(String what, long line, String cause) {
    return refusal(what + ", line " + line, cause);
  }
}
