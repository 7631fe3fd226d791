package io.sinter.format.bind;

import io.sinter.format.column.Column;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.Slice;
import io.sinter.format.column.Values;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A stored column, with the levels and the type of the wanted leaf. */
final class ConvertedColumn implements Column {
  private final Column stored;
  private final Levels levels;
  private final @Nullable Conversion conversion;

  /** A column of the null type may stand for a list. */
  private final boolean lacksReps;

  private final Values plain = new Values();
  private Values dictionary = new Values();
  private @Nullable Values storedDictionary;

  ConvertedColumn(Leaf leaf, Source.Stored source, Column stored) {
    this.stored = stored;
    this.levels = source.levels();
    this.conversion = source.conversion();
    this.lacksReps = leaf.maxRep() > 0 && source.from().leaf().maxRep() == 0;
  }

  @Override
  public void begin(long position, int rows) {
    stored.begin(position, rows);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  public boolean fill(Slice slice) throws IOException {
    if (!stored.fill(slice)) {
      return false;
    }
    if (lacksReps) {
      Arrays.fill(slice.reps, 0, slice.entries, 0);
    }
    if (slice.hasNulls() && !levels.isIdentity()) {
      for (int i = 0; i < slice.entries; i++) {
        slice.defs[i] = levels.of(slice.defs[i]);
      }
    }
    if (conversion != null && slice.dictionary) {
      if (storedDictionary != slice.values) {
        storedDictionary = slice.values;
        dictionary = new Values();
        conversion.apply(slice.values, dictionary);
      }
      slice.values = dictionary;
    } else if (conversion != null) {
      conversion.apply(slice.values, plain);
      slice.values = plain;
    }
    return true;
  }

  @Override
  public boolean isExhausted() {
    return stored.isExhausted();
  }
}
