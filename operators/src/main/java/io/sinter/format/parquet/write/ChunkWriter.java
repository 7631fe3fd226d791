package io.sinter.format.parquet.write;

import io.sinter.format.column.ColumnSlice;
import io.sinter.format.column.ColumnValues;
import io.sinter.format.column.GrowingBuffer;
import io.sinter.format.column.Leaf;
import io.sinter.format.metrics.ColumnSummary;
import io.sinter.format.parquet.RleDecoder;
import io.sinter.format.parquet.RleEncoder;
import java.io.IOException;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.Encoding;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.DictionaryPage;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriter;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one column chunk into version 1 pages. It chooses encodings as Parquet's own writer does,
 * so that whatever reads Iceberg's files reads these.
 */
@SuppressWarnings("deprecation") // Version 1 pages use the old names of their encodings.
final class ChunkWriter {
  private final Leaf leaf;
  private final ColumnSummary summary;
  private final ColumnChunkPageWriteStore store;
  private final PageWriter pages;
  private final GrowingBuffer out;
  private final int maxPageBytes;
  private final int maxPageRows;
  private final int maxDictionaryBytes;
  private final boolean statistics;
  private final @Nullable BloomFilter bloomFilter;

  /** Null once pages are plain. */
  private @Nullable ValueDictionary dictionary;

  /** The entries that written pages refer to. */
  private @Nullable ColumnValues dictionaryInUse;

  // The page being filled. Its values are dictionary ids, or else in `plain`.
  private final ColumnSlice page = new ColumnSlice(64);
  private final ColumnValues plain = page.scratch;
  private int pageRows;
  private long pageBytes;

  /** {@code out} is working space, which the columns of a file share. */
  ChunkWriter(
      Leaf leaf,
      String name,
      WriteSettings settings,
      ColumnSummary summary,
      ColumnChunkPageWriteStore store,
      GrowingBuffer out) {
    this.leaf = leaf;
    this.summary = summary;
    this.store = store;
    this.pages = store.getPageWriter(leaf.descriptor());
    this.out = out;
    this.maxPageBytes = settings.pageBytes();
    this.maxPageRows = settings.pageRows();
    this.maxDictionaryBytes = settings.dictionaryBytes();
    this.statistics = settings.statistics(name);
    boolean isBoolean = leaf.kind() == PrimitiveTypeName.BOOLEAN;
    this.bloomFilter = isBoolean ? null : settings.newBloomFilter(name);
    boolean isFixed = leaf.kind() == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
    if (settings.dictionaries(name) && !isBoolean && !isFixed) {
      this.dictionary = new ValueDictionary(leaf);
    }
  }

  /** About what the chunk would take in the file, with the open page not yet compressed. */
  long size() {
    ColumnValues entries = dictionary != null ? dictionary.entries : dictionaryInUse;
    return pages.getMemSize() + pageBytes + (entries == null ? 0 : entries.plainSize(leaf));
  }

  /** The heap in use beyond {@link #size}. */
  long overhead() {
    return page.capacity() * (3L * Integer.BYTES + Long.BYTES)
        + (dictionary == null ? 0 : dictionary.overhead());
  }

  void write(ColumnSlice slice) throws IOException {
    boolean flat = leaf.maxRep() == 0;
    long widest = (long) leaf.width() + (leaf.isBytes() ? slice.values.longest : 0);
    int value = 0;
    for (int from = 0; from < slice.entries; ) {
      // The offset index requires that a page begin with a row.
      if (isPageFull() && (flat || slice.reps[from] == 0)) {
        writePage();
      }
      long room = Math.min(maxPageRows - pageRows, (maxPageBytes - pageBytes) / widest);
      int to = (int) Math.min(slice.entries, from + Math.max(1, room));
      while (!flat && to < slice.entries && slice.reps[to] != 0) {
        to++;
      }
      int present = addLevels(slice, from, to);
      addValues(slice, value, value + present);
      value += present;
      from = to;
    }
  }

  void finish() throws IOException {
    if (page.entries > 0) {
      writePage();
    }
    if (dictionaryInUse != null) {
      out.size = 0;
      dictionaryInUse.writePlain(leaf, out);
      pages.writeDictionaryPage(
          new DictionaryPage(
              BytesInput.from(out.bytes, 0, out.size),
              dictionaryInUse.count,
              Encoding.PLAIN_DICTIONARY));
    }
    if (bloomFilter != null) {
      if (dictionaryInUse != null) {
        summary.addTo(bloomFilter, dictionaryInUse);
      }
      store.getBloomFilterWriter(leaf.descriptor()).writeBloomFilter(bloomFilter);
    }
  }

  private boolean isPageFull() {
    return pageRows >= maxPageRows || pageBytes >= maxPageBytes || isDictionaryFull();
  }

  private boolean isDictionaryFull() {
    return dictionary != null && dictionary.entries.plainSize(leaf) > maxDictionaryBytes;
  }

  /** Returns how many of the entries are values. */
  private int addLevels(ColumnSlice slice, int from, int to) {
    int count = to - from;
    while (page.capacity() - page.entries < count) {
      page.grow();
    }
    if (leaf.maxRep() == 0) {
      pageRows += count;
    } else {
      System.arraycopy(slice.reps, from, page.reps, page.entries, count);
      for (int i = from; i < to; i++) {
        pageRows += slice.reps[i] == 0 ? 1 : 0;
      }
      // Or a page of long lists of nulls would never be full.
      pageBytes += count / Byte.SIZE;
    }
    int present = count;
    if (slice.hasNulls()) {
      System.arraycopy(slice.defs, from, page.defs, page.entries, count);
      for (int i = from; i < to; i++) {
        present -= slice.defs[i] == leaf.maxDef() ? 0 : 1;
      }
    } else if (leaf.maxDef() > 0) {
      Arrays.fill(page.defs, page.entries, page.entries + count, leaf.maxDef());
    }
    page.entries += count;
    return present;
  }

  private void addValues(ColumnSlice slice, int from, int to) {
    if (dictionary != null) {
      dictionary.encode(slice, from, to, page.ids, page.present);
    } else {
      plain.addAll(leaf, slice.values, slice.ids, from, to);
    }
    page.present += to - from;
    pageBytes += (long) (to - from) * leaf.width();
    if (leaf.kind() == PrimitiveTypeName.BINARY) {
      pageBytes += totalLength(slice.values.lengths, slice.ids, from, to);
    }
  }

  private static long totalLength(int[] lengths, int[] ids, int from, int to) {
    long total = 0;
    for (int i = from; i < to; i++) {
      total += lengths[ids[i]];
    }
    return total;
  }

  private void writePage() throws IOException {
    out.size = 0;
    if (leaf.maxRep() > 0) {
      RleEncoder.writeLevels(page.reps, page.entries, leaf.maxRep(), out);
    }
    if (leaf.maxDef() > 0) {
      RleEncoder.writeLevels(page.defs, page.entries, leaf.maxDef(), out);
    }
    if (dictionary == null || !writeIds(dictionary.entries)) {
      dictionary = null;
      page.useScratch();
      plain.writePlain(leaf, out);
      if (bloomFilter != null) {
        summary.addTo(bloomFilter, plain);
      }
    }
    Statistics<?> bounds =
        summary.addPage(page.values, page.ids, page.present, page.entries - page.present);
    pages.writePage(
        BytesInput.from(out.bytes, 0, out.size),
        page.entries,
        pageRows,
        statistics ? bounds : Statistics.noopStats(leaf.type()),
        leaf.maxRep() > 0 ? Encoding.RLE : Encoding.BIT_PACKED,
        leaf.maxDef() > 0 ? Encoding.RLE : Encoding.BIT_PACKED,
        page.dictionary ? Encoding.PLAIN_DICTIONARY : Encoding.PLAIN);
    if (isDictionaryFull()) {
      dictionary = null;
    }
    plain.clear();
    page.entries = 0;
    page.present = 0;
    pageRows = 0;
    pageBytes = 0;
  }

  /** Writes the page as ids, unless it is the first and shows that a dictionary does not pay. */
  private boolean writeIds(ColumnValues entries) {
    int start = out.size;
    int width = RleDecoder.widthOf(Math.max(0, entries.count - 1));
    out.putByte(width);
    RleEncoder.write(page.ids, page.present, width, out);
    boolean pays = entries.count > 0 && out.size - start + entries.plainSize(leaf) < pageBytes;
    if (dictionaryInUse == null && !pays) {
      out.size = start;
      plain.addAll(leaf, entries, page.ids, 0, page.present);
      return false;
    }
    dictionaryInUse = entries;
    page.useDictionary(entries);
    return true;
  }
}
