package io.sinter.error;

import io.sinter.Internal;
import io.sinter.error.SinterException.Code;
import java.io.Serializable;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** A failure as a value: one line, short enough for a table property. */
@Internal
public record Problem(Code code, String message) implements Serializable {
  private static final int MAX_LENGTH = 1500;

  public Problem {
    message = StringUtils.normalizeSpace(message);
    if (message.length() > MAX_LENGTH) {
      // Between words, because half a secret would not be recognized and masked.
      message = message.substring(0, message.lastIndexOf(' ', MAX_LENGTH - 4) + 1) + "...";
    }
  }

  /** The outermost of Sinter's own failures in the chain, or else what the chain says. */
  public static Problem of(Throwable failure) {
    for (Throwable link : ExceptionUtils.getThrowableList(failure)) {
      if (link instanceof SinterException known) {
        return new Problem(known.code(), String.valueOf(known.getMessage()));
      }
    }
    return new Problem(Code.FAILED, cause(failure));
  }

  /** The message of a library's exception, followed by its root cause if that says more. */
  public static String cause(Throwable failure) {
    List<Throwable> chain = ExceptionUtils.getThrowableList(failure);
    String outer = text(failure);
    String root = text(chain.get(chain.size() - 1));
    return outer.contains(root) ? outer : outer + ": " + root;
  }

  private static String text(Throwable failure) {
    String message = failure.getMessage();
    return message == null || message.isBlank() ? failure.getClass().getSimpleName() : message;
  }

  public SinterException toException() {
    return new SinterException(code, message);
  }
}
