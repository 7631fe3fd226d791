package io.sinter.format.bind;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.LeafReader;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A stored column, with the levels and the type of the wanted leaf. */
final class ConvertedColumn implements LeafReader {
  private final LeafReader stored;
  private final LevelMapping levels;
  private final @Nullable Conversion conversion;

  /** A column of the null type may stand for a list. */
  private final boolean lacksReps;

  private final ColumnValues plain = new ColumnValues();
  private ColumnValues dictionary = new ColumnValues();
  private @Nullable ColumnValues storedDictionary;

  ConvertedColumn(Leaf leaf, LeafSource.Stored source, LeafReader stored) {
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
  public boolean fill(ColumnSlice slice) throws IOException {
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
        dictionary = new ColumnValues();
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
