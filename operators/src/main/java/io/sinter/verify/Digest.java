package io.sinter.verify;

/** A count of rows, and a hash of them that depends on their order. */
final class Digest {
  private long rows;
  private long value;

  void add(long rowHash) {
    rows++;
    // Each step is a bijection of the state, so one changed row always changes the result.
    long mixed = (value ^ rowHash) * 0x9E3779B97F4A7C15L + 1;
    value = mixed ^ (mixed >>> 29);
  }

  long rows() {
    return rows;
  }

  long value() {
    return value;
  }
}
