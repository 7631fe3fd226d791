package io.sinter.rewrite.resolve;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Maps each key to the highest sequence number that deleted it, with no object per key. Keys are
 * compared whole: a hash only finds the slot.
 */
final class KeyIndex {
  static final long ABSENT = -1;

  /** Small enough that no collector treats a page as a huge object. */
  private static final int PAGE_BITS = 18;

  private static final int FIRST_PAGE_BYTES = 1024;
  private static final int ENTRY_HEADER_BYTES = Long.BYTES + Integer.BYTES;

  /** Entries start at multiples of 4 bytes, so that an address of 31 bits reaches 8 GiB. */
  private static final int ALIGN_BITS = 2;

  private static final int OFFSET_BITS = PAGE_BITS - ALIGN_BITS;
  private static final int MAX_PAGES = (1 << (Integer.SIZE - 1 - OFFSET_BITS)) - 1;
  private static final int MAX_KEYS = 1 << 29;

  // An entry is its sequence number, its key's length and the key. A slot is the key's hash, then
  // the entry's page and offset plus one, so that 0 means empty.
  private final List<ByteBuffer> pages = new ArrayList<>();
  private long[] slots = new long[16];
  private int size;
  private long pageBytes;
  private long keyBytes;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long warmed;

  /** Whether it can take no more, counting the slots' doubling if the next key would cause it. */
  boolean exceeds(long memoryBytes) {
    long slotBytes = (long) slots.length * Long.BYTES;
    return pageBytes + (size == capacity() ? 3 * slotBytes : slotBytes) > memoryBytes
        || pages.size() == MAX_PAGES
        || size == MAX_KEYS;
  }

  private int capacity() {
    return slots.length / 8 * 7;
  }

  int size() {
    return size;
  }

  int meanKeyBytes() {
    return (int) (keyBytes / Math.max(1, size));
  }

  int[] sortedHashes() {
    int[] hashes = new int[size];
    int count = 0;
    for (long slot : slots) {
      if (slot != 0) {
        hashes[count++] = hash(slot);
      }
    }
    Arrays.sort(hashes);
    return hashes;
  }

  /** Gives the consumer each key with its sequence number. */
  @SuppressWarnings("ByteBufferBackingArray") // Pages are allocated here, on the heap.
  void forEach(KeyReader.Consumer consumer) {
    for (long slot : slots) {
      if (slot != 0) {
        ByteBuffer page = page(slot);
        int start = offset(slot) + ENTRY_HEADER_BYTES;
        consumer.accept(
            hash(slot), sequenceAt(slot), page.array(), start, page.getInt(start - Integer.BYTES));
      }
    }
  }

  void put(int hash, byte[] key, int from, int length, long sequenceNumber) {
    int at = find(hash, key, from, length);
    long slot = slots[at];
    if (slot != 0) {
      page(slot).putLong(offset(slot), Math.max(sequenceNumber, sequenceAt(slot)));
      return;
    }
    slots[at] = ((long) hash << Integer.SIZE) | append(key, from, length, sequenceNumber);
    keyBytes += length;
    if (++size > capacity()) {
      grow();
    }
  }

  long get(int hash, byte[] key, int from, int length) {
    long slot = slots[find(hash, key, from, length)];
    return slot == 0 ? ABSENT : sequenceAt(slot);
  }

  /** Loads the first slot of each hash, and then the entries that have the hash. */
  void warm(int[] hashes, int count) {
    long[] table = slots;
    int mask = table.length - 1;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += table[hashes[i] & mask];
    }
    for (int i = 0; i < count; i++) {
      long slot = table[hashes[i] & mask];
      sum += slot != 0 && hash(slot) == hashes[i] ? sequenceAt(slot) : 0;
    }
    warmed = sum;
  }

  private int find(int hash, byte[] key, int from, int length) {
    long[] table = slots;
    int mask = table.length - 1;
    int at = hash & mask;
    while (table[at] != 0 && !(hash(table[at]) == hash && holds(table[at], key, from, length))) {
      at = (at + 1) & mask;
    }
    return at;
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are allocated here, on the heap.
  private boolean holds(long slot, byte[] key, int from, int length) {
    ByteBuffer page = page(slot);
    int start = offset(slot) + ENTRY_HEADER_BYTES;
    int end = start + page.getInt(start - Integer.BYTES);
    return Arrays.equals(page.array(), start, end, key, from, from + length);
  }

  private int append(byte[] key, int from, int length, long sequenceNumber) {
    int needed = (ENTRY_HEADER_BYTES + length + (1 << ALIGN_BITS) - 1) >> ALIGN_BITS << ALIGN_BITS;
    if (pages.isEmpty() || pages.get(pages.size() - 1).remaining() < needed) {
      // A key longer than a page gets a page to itself, at offset 0.
      long usual = Math.min(1 << PAGE_BITS, Math.max(FIRST_PAGE_BYTES, pageBytes));
      int capacity = (int) Math.max(needed, usual);
      pages.add(ByteBuffer.allocate(capacity).order(ByteOrder.nativeOrder()));
      pageBytes += capacity;
    }
    ByteBuffer page = pages.get(pages.size() - 1);
    int start = page.position();
    page.putLong(sequenceNumber).putInt(length).put(key, from, length).position(start + needed);
    return (((pages.size() - 1) << OFFSET_BITS) | (start >> ALIGN_BITS)) + 1;
  }

  private void grow() {
    long[] larger = new long[2 * slots.length];
    int mask = larger.length - 1;
    for (long slot : slots) {
      if (slot != 0) {
        int at = hash(slot) & mask;
        while (larger[at] != 0) {
          at = (at + 1) & mask;
        }
        larger[at] = slot;
      }
    }
    slots = larger;
  }

  private long sequenceAt(long slot) {
    return page(slot).getLong(offset(slot));
  }

  private ByteBuffer page(long slot) {
    return pages.get(((int) slot - 1) >>> OFFSET_BITS);
  }

  private static int offset(long slot) {
    return (((int) slot - 1) & ((1 << OFFSET_BITS) - 1)) << ALIGN_BITS;
  }

  private static int hash(long slot) {
    return (int) (slot >>> Integer.SIZE);
  }
}
