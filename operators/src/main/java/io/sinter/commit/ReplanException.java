package io.sinter.commit;

/** The table has moved in a way that finished work cannot follow. */
final class ReplanException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String why;

  ReplanException(String why) {
    super(why, null, false, false);
    this.why = why;
  }

  static void unless(boolean holds, String otherwise) {
    if (!holds) {
      throw new ReplanException(otherwise);
    }
  }

  String why() {
    return why;
  }
}
