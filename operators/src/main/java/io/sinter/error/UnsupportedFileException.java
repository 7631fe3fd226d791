package io.sinter.error;

import io.sinter.Internal;

/**
 * A sound file that a rewrite could not carry faithfully. Whoever opened it adds the file's name to
 * the message.
 */
@Internal
public final class UnsupportedFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public static final String REWRITE_ELSEWHERE =
      "Rewrite the file with an engine that reads it as you intend";

  public UnsupportedFileException(String cause, String wayOut) {
    super(cause + ". " + wayOut);
  }
}
