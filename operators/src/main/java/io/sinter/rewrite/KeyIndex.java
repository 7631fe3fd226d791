package io.sinter.rewrite;

import java.nio.ByteBuffer;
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

  // An entry is its sequence number, its key's length and the key. A slot's address is the entry's
  // page and offset plus one, so that 0 means empty.
  private final List<ByteBuffer> pages = new ArrayList<>();
  private long[] addresses = new long[16];
  private int[] hashes = new int[16];
  private int size;
  private long pageBytes;

  /** The heap in use, with room for the slots' next doubling. */
  long bytes() {
    return pageBytes + 3L * addresses.length * (Long.BYTES + Integer.BYTES);
  }

  int size() {
    return size;
  }

  void put(int hash, byte[] key, int from, int length, long sequenceNumber) {
    int slot = find(hash, key, from, length);
    long address = addresses[slot];
    if (address != 0) {
      page(address).putLong(offset(address), Math.max(sequenceNumber, sequenceAt(address)));
      return;
    }
    addresses[slot] = append(key, from, length, sequenceNumber);
    hashes[slot] = hash;
    if (++size > addresses.length / 4 * 3) {
      grow();
    }
  }

  long get(int hash, byte[] key, int from, int length) {
    long address = addresses[find(hash, key, from, length)];
    return address == 0 ? ABSENT : sequenceAt(address);
  }

  private int find(int hash, byte[] key, int from, int length) {
    int mask = addresses.length - 1;
    int slot = hash & mask;
    while (addresses[slot] != 0
        && !(hashes[slot] == hash && holds(addresses[slot], key, from, length))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private boolean holds(long address, byte[] key, int from, int length) {
    ByteBuffer page = page(address);
    int start = offset(address) + ENTRY_HEADER_BYTES;
    int end = start + page.getInt(start - Integer.BYTES);
    return Arrays.equals(
        page.array(),
        page.arrayOffset() + start,
        page.arrayOffset() + end,
        key,
        from,
        from + length);
  }

  private long append(byte[] key, int from, int length, long sequenceNumber) {
    int needed = ENTRY_HEADER_BYTES + length;
    if (pages.isEmpty() || pages.get(pages.size() - 1).remaining() < needed) {
      // A key longer than a page gets a page to itself, at offset 0.
      long usual = Math.min(1 << PAGE_BITS, Math.max(FIRST_PAGE_BYTES, pageBytes));
      int capacity = (int) Math.max(needed, usual);
      pages.add(ByteBuffer.allocate(capacity));
      pageBytes += capacity;
    }
    ByteBuffer page = pages.get(pages.size() - 1);
    long address = ((long) (pages.size() - 1) << PAGE_BITS | page.position()) + 1;
    page.putLong(sequenceNumber).putInt(length).put(key, from, length);
    return address;
  }

  private void grow() {
    long[] oldAddresses = addresses;
    int[] oldHashes = hashes;
    addresses = new long[2 * oldAddresses.length];
    hashes = new int[addresses.length];
    int mask = addresses.length - 1;
    for (int old = 0; old < oldAddresses.length; old++) {
      if (oldAddresses[old] != 0) {
        int slot = oldHashes[old] & mask;
        while (addresses[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        addresses[slot] = oldAddresses[old];
        hashes[slot] = oldHashes[old];
      }
    }
  }

  private long sequenceAt(long address) {
    return page(address).getLong(offset(address));
  }

  private ByteBuffer page(long address) {
    return pages.get((int) ((address - 1) >>> PAGE_BITS));
  }

  private static int offset(long address) {
    return (int) ((address - 1) & ((1 << PAGE_BITS) - 1));
  }
}
