package io.sinter.format.bind;

import io.sinter.error.UnsupportedFileException;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Translates the definition levels of a stored column into those of a wanted leaf. */
final class LevelMapping {
  /** For a row's root, which is always there. */
  static final LevelMapping ROOT = new LevelMapping(new int[] {0}, "");

  /** The level stands for a null where the table allows none. */
  private static final int FORBIDDEN = -1;

  /** By stored level. Any higher one counts as the last. */
  private final int[] wanted;

  private final String requiredField;
  private final boolean isIdentity;

  private LevelMapping(int[] wanted, String requiredField) {
    this.wanted = wanted;
    this.requiredField = requiredField;
    this.isIdentity = IntStream.range(0, wanted.length).allMatch(level -> wanted[level] == level);
  }

  /** One step further down, to a field or a first entry that is there from this stored level. */
  LevelMapping enter(int storedDef, boolean optional, String name) {
    int above = wanted.length - 1;
    int[] longer = Arrays.copyOf(wanted, storedDef + 1);
    Arrays.fill(longer, above, storedDef, optional ? top() : FORBIDDEN);
    longer[storedDef] = top() + (optional ? 1 : 0);
    boolean forbids = !optional && storedDef > above;
    String named = requiredField.isEmpty() ? name : requiredField + " or " + name;
    return new LevelMapping(longer, forbids ? named : requiredField);
  }

  /** The wanted level of the last step. */
  int top() {
    return wanted[wanted.length - 1];
  }

  /** Whether the last step is there in every row, once. */
  boolean isCertain() {
    return wanted.length == 1;
  }

  boolean mayRefuse() {
    return !requiredField.isEmpty();
  }

  boolean isIdentity() {
    return isIdentity;
  }

  int of(int stored) {
    int level = wanted[Math.min(stored, wanted.length - 1)];
    if (level == FORBIDDEN) {
      throw new UnsupportedFileException(
          "it holds a null in column " + requiredField + ", which the table requires",
          "Make the column optional");
    }
    return level;
  }
}
