package io.sinter.io;

import io.sinter.Internal;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.SortedMerge;
import org.jspecify.annotations.Nullable;

/**
 * A list of serializable values about files, compressed in blocks, so that a location takes some 30
 * bytes rather than 200. It can only be added to, and is fast only when read in order.
 */
@Internal
public final class PackedList<T> extends AbstractList<T> implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int BLOCK = 1024;

  /** A sort unpacks this many values at a time, and then one block of each such run. */
  private static final int RUN = 64 * BLOCK;

  private final ArrayList<byte[]> blocks = new ArrayList<>();
  private int size;
  private transient @Nullable List<T> unpacked;
  private transient int unpackedBlock;

  /** Whether the unpacked block is the last, and is not in {@link #blocks} yet. */
  private transient boolean isOpen;

  public static <T> PackedList<T> copyOf(Iterable<? extends T> values) {
    PackedList<T> list = new PackedList<>();
    values.forEach(list::add);
    return list.packed();
  }

  public static List<String> sorted(List<String> values) {
    List<CloseableIterable<String>> runs = new ArrayList<>();
    for (int from = 0; from < values.size(); from += RUN) {
      List<String> run = new ArrayList<>(values.subList(from, Math.min(values.size(), from + RUN)));
      run.sort(Comparator.naturalOrder());
      runs.add(CloseableIterable.withNoopClose(PackedList.<String>copyOf(run)));
    }
    return copyOf(new SortedMerge<>(Comparator.<String>naturalOrder(), runs));
  }

  /** A view that works out each value as it is read. */
  public static <S, T> List<T> transform(List<S> values, Function<S, T> function) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return function.apply(values.get(index));
      }

      @Override
      public int size() {
        return values.size();
      }
    };
  }

  @Override
  public synchronized boolean add(T value) {
    if (!isOpen) {
      unpackedBlock = size / BLOCK;
      unpacked = size % BLOCK == 0 ? new ArrayList<>() : unpack(blocks.remove(unpackedBlock));
      isOpen = true;
    }
    Objects.requireNonNull(unpacked).add(value);
    if (++size % BLOCK == 0) {
      packed();
    }
    return true;
  }

  @Override
  public synchronized T get(int index) {
    int block = Objects.checkIndex(index, size) / BLOCK;
    if (unpacked == null || unpackedBlock != block) {
      packed();
      unpacked = unpack(blocks.get(block));
      unpackedBlock = block;
    }
    return unpacked.get(index % BLOCK);
  }

  @Override
  public synchronized int size() {
    return size;
  }

  /** This list, with no value left unpacked. For one of many that are kept. */
  public synchronized PackedList<T> packed() {
    if (isOpen) {
      blocks.add(pack(Objects.requireNonNull(unpacked)));
      isOpen = false;
    }
    unpacked = null;
    return this;
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    packed();
    out.defaultWriteObject();
  }

  private static byte[] pack(List<?> values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (ObjectOutputStream out =
        new ObjectOutputStream(
            new BufferedOutputStream(new DeflaterOutputStream(bytes, deflater, 4096)))) {
      out.writeObject(values);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }

  @SuppressWarnings({"unchecked", "BanSerializableRead"}) // The block holds what pack wrote.
  private List<T> unpack(byte[] block) {
    try (ObjectInputStream in =
        new ObjectInputStream(
            new BufferedInputStream(new InflaterInputStream(new ByteArrayInputStream(block))))) {
      return (List<T>) in.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
