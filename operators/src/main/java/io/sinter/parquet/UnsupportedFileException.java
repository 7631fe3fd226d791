package io.sinter.parquet;

/**
 * A sound file that a rewrite could not carry faithfully. {@link Fetched#unreadable} adds the
 * file's name to the message.
 */
final class UnsupportedFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  static final String REWRITE_ELSEWHERE =
      "Rewrite the file with an engine that reads it as you intend";

  UnsupportedFileException(String cause, String wayOut) {
    super(cause + ". " + wayOut);
  }
}
