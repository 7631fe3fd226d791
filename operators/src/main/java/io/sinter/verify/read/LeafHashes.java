package io.sinter.verify.read;

import java.io.IOException;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.ParquetDecodingException;
import org.jspecify.annotations.Nullable;

/**
 * Adds the entries of one wanted leaf to the hashes of their rows. A row's hash is a chain through
 * its entries, leaf by leaf, so a value counts differently in another column, row or place in a
 * list. From 0, a chain of one entry outside lists and maps is just that entry's word.
 */
final class LeafHashes {
  private static final int[] IN_ORDER = IntStream.range(0, ColumnEntries.MAX_CAPACITY).toArray();

  private final LeafPlan plan;
  private final @Nullable EntryReader reader;

  /** For each stored definition level, the word of an entry that has no stored value. */
  private final long[] absent;

  /** For a lineage column: what a null stands for, by its row's position. */
  private final @Nullable LongUnaryOperator inherited;

  private long position;

  // The run being consumed. Entry i has words[ids[i]], and reps[i] if the column repeats.
  private long[] words = {};
  private int[] ids = IN_ORDER;
  private int[] reps = {};
  private int at;
  private int count;

  private long[] ofEntries = {};
  private long[] ofValues = {};
  private @Nullable DecodedValues dictionary;
  private long[] ofDictionary = {};

  /** For rows from the given position on. */
  LeafHashes(
      LeafPlan plan,
      @Nullable EntryReader reader,
      long[] absent,
      @Nullable LongUnaryOperator inherited,
      long position) {
    this.plan = plan;
    this.reader = reader;
    this.absent = absent;
    this.inherited = inherited;
    this.position = position;
  }

  void addTo(long[] hashes, int rows) throws IOException {
    if (reader == null) {
      for (int row = 0; row < rows; row++) {
        long word = inherited == null ? absent[0] : inherited.applyAsLong(position++);
        hashes[row] = ValueFingerprints.mix(hashes[row]) + placed(word, 0);
      }
    } else if (plan.repeated() || plan.storedRepeats()) {
      addRepeated(hashes, rows);
    } else {
      for (int row = 0; row < rows; ) {
        if (at == count && !refill()) {
          throw endsEarly();
        }
        int taken = Math.min(rows - row, count - at);
        chain(hashes, row, words, ids, at, taken);
        row += taken;
        at += taken;
      }
    }
  }

  private static void chain(long[] hashes, int row, long[] words, int[] ids, int from, int count) {
    for (int i = 0; i < count; i++) {
      long hash = hashes[row + i];
      // Fingerprints.mix, written out: the JVM's quick compiler would call it for each value.
      hash = (hash ^ (hash >>> 30)) * 0xBF58476D1CE4E5B9L;
      hash = (hash ^ (hash >>> 27)) * 0x94D049BB133111EBL;
      hashes[row + i] = (hash ^ (hash >>> 31)) + words[ids[from + i]];
    }
  }

  private void addRepeated(long[] hashes, int rows) throws IOException {
    int row = -1;
    for (; at < count || refill(); at++) {
      int rep = reps.length == 0 ? 0 : reps[at];
      if (rep == 0 && row == rows - 1) {
        break;
      }
      row += rep == 0 ? 1 : 0;
      if (rep <= plan.maxRep()) {
        hashes[row] = ValueFingerprints.mix(hashes[row]) + placed(words[ids[at]], rep);
      }
    }
    if (row < rows - 1) {
      throw endsEarly();
    }
  }

  private long placed(long word, int rep) {
    return plan.repeated() ? ValueFingerprints.mix(word) + (rep + 1) * 0x9E3779B97F4A7C15L : word;
  }

  private static ParquetDecodingException endsEarly() {
    return new ParquetDecodingException("a column holds fewer rows than its row group");
  }

  /** After the last row, so that the reader makes its last checks. */
  void finish() throws IOException {
    if (at < count || refill()) {
      throw new ParquetDecodingException("a column holds more rows than its row group");
    }
  }

  private boolean refill() throws IOException {
    ColumnEntries run = reader == null ? null : reader.read();
    if (run == null) {
      return false;
    }
    reps = run.reps;
    at = 0;
    count = run.count;
    ValueFingerprints.Meaning meaning = plan.meaning();
    long[] values = meaning == null ? null : valueWords(run, meaning);
    ids = run.dictionary == null ? IN_ORDER : run.ids;
    if (values == null || run.present < count) {
      words = spread(run, values);
      ids = IN_ORDER;
    } else {
      words = values;
    }
    position += count;
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // A dictionary never changes, so identity tells.
  private long[] valueWords(ColumnEntries run, ValueFingerprints.Meaning meaning) {
    DecodedValues coded = run.dictionary;
    if (coded == null) {
      ofValues = ofValues.length < run.capacity() ? new long[run.capacity()] : ofValues;
      return meaning.words(run.plain, ofValues);
    } else if (dictionary != coded) {
      dictionary = coded;
      ofDictionary = meaning.words(coded, new long[coded.count]);
    }
    return ofDictionary;
  }

  private long[] spread(ColumnEntries run, long @Nullable [] values) {
    ofEntries = ofEntries.length < count ? new long[run.capacity()] : ofEntries;
    int max = absent.length - 1;
    for (int i = 0, value = 0; i < count; i++) {
      int def = run.present == count ? max : run.defs[i];
      if (def == max && values != null) {
        ofEntries[i] = values[ids[value++]];
      } else {
        ofEntries[i] = inherited == null ? absent[def] : inherited.applyAsLong(position + i);
      }
    }
    return ofEntries;
  }
}
