package io.sinter.flink.sort;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.api.common.typeutils.TypeComparator;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.MemorySegment;

/** Orders entries by their keys, unsigned. An entry is a key's length, the key, and a row. */
final class KeyComparator extends TypeComparator<byte[]> {
  private static final long serialVersionUID = 1L;
  private static final int KEY_START = Integer.BYTES;

  private byte[] reference = new byte[KEY_START];

  static int keyEnd(byte[] entry) {
    return KEY_START + ByteBuffer.wrap(entry).getInt();
  }

  @Override
  public int compare(byte[] first, byte[] second) {
    return Arrays.compareUnsigned(
        first, KEY_START, keyEnd(first), second, KEY_START, keyEnd(second));
  }

  @Override
  public int compareSerialized(DataInputView first, DataInputView second) throws IOException {
    return Arrays.compareUnsigned(key(first), key(second));
  }

  /** The serializer has put the length of the whole entry first. */
  private static byte[] key(DataInputView entry) throws IOException {
    entry.skipBytesToRead(Integer.BYTES);
    byte[] key = new byte[entry.readInt()];
    entry.readFully(key);
    return key;
  }

  @Override
  public int hash(byte[] entry) {
    return ByteBuffer.wrap(entry, 0, keyEnd(entry)).hashCode();
  }

  @Override
  public void setReference(byte[] entry) {
    reference = entry;
  }

  @Override
  public boolean equalToReference(byte[] entry) {
    return compare(entry, reference) == 0;
  }

  /** Flink defines this the other way round. */
  @Override
  public int compareToReference(TypeComparator<byte[]> other) {
    return compare(((KeyComparator) other).reference, reference);
  }

  @Override
  public boolean supportsNormalizedKey() {
    return true;
  }

  @Override
  public int getNormalizeKeyLen() {
    return Integer.MAX_VALUE;
  }

  @Override
  public boolean isNormalizedKeyPrefixOnly(int keyBytes) {
    return true;
  }

  @Override
  public void putNormalizedKey(byte[] entry, MemorySegment target, int offset, int length) {
    int taken = Math.min(length, keyEnd(entry) - KEY_START);
    target.put(offset, entry, KEY_START, taken);
    for (int i = taken; i < length; i++) {
      target.put(offset + i, (byte) 0);
    }
  }

  @Override
  public boolean invertNormalizedKey() {
    return false;
  }

  @Override
  public boolean supportsSerializationWithKeyNormalization() {
    return false;
  }

  @Override
  public void writeWithKeyNormalization(byte[] entry, DataOutputView target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public byte[] readWithKeyDenormalization(byte[] reuse, DataInputView source) {
    throw new UnsupportedOperationException();
  }

  @Override
  public TypeComparator<byte[]> duplicate() {
    return new KeyComparator();
  }

  @Override
  public int extractKeys(Object entry, Object[] target, int index) {
    target[index] = entry;
    return 1;
  }

  @Override
  public TypeComparator<?>[] getFlatComparators() {
    return new TypeComparator<?>[] {this};
  }
}
