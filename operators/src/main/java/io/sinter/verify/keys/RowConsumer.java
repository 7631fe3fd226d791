package io.sinter.verify.keys;

/** Takes rows of some data files, each with the fingerprint of its key. */
interface RowConsumer {
  void accept(int file, int position, long fingerprint);

  /** Adds each row as a pair whose value has the file in its high half. */
  static RowConsumer into(SortedPairs pairs) {
    return (file, position, fingerprint) ->
        pairs.add(fingerprint, ((long) file << Integer.SIZE) + position);
  }
}
