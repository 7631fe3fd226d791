package io.sinter.error;

import io.sinter.Internal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A failure whose message is written for whoever is on call, and needs no stack trace. */
@Internal
public final class SinterException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Stable codes. They appear in JSON output and in {@code sinter.last-error}. */
  public enum Code {
    BAD_INPUT(true),
    TABLE_NOT_FOUND(true),
    CATALOG_UNREACHABLE(true),
    UNSUPPORTED_TABLE(true),
    UNSUPPORTED_FILE(false),
    UNREADABLE_FILE(false),
    DAMAGED_TABLE(false),
    GATE_REJECTED(false),
    OVER_BUDGET(false),
    BATCH_STAGED(false),
    PUBLISHING_STOPPED(false),
    COMMIT_REJECTED(false),
    COMMIT_UNKNOWN(false),
    FAILED(false);

    private final boolean blamesInput;

    Code(boolean blamesInput) {
      this.blamesInput = blamesInput;
    }

    /** Whether the cause is what the user typed or named, rather than the work itself. */
    public boolean blamesInput() {
      return blamesInput;
    }

    /** The code as users see it, such as {@code table-not-found}. */
    public String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  private final Code code;

  public SinterException(Code code, String message) {
    this(code, message, null);
  }

  public SinterException(Code code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public static SinterException badInput(String message) {
    return new SinterException(Code.BAD_INPUT, message);
  }

  public Code code() {
    return code;
  }
}
