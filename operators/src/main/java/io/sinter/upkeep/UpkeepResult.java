package io.sinter.upkeep;

import io.sinter.Internal;
import java.util.List;

/** What an operation did, or in a dry run would do. The record's fields are its JSON. */
@Internal
public interface UpkeepResult {
  /** For people: one sentence, sometimes followed by a line for each file. */
  String describe();

  List<String> warnings();
}
